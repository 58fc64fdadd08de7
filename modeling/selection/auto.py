"""`auto`: representative mentions first, then those whose answers would fix the most errors in the pool."""

from collections import Counter

import numpy as np

from modeling.arrays import Floats, unit
from modeling.features.examples import Views
from modeling.records import Span
from modeling.selection.cover import cross_product
from modeling.selection.pool import Pick, Pool
from modeling.text import fold

FEWEST_CONSIDERED, CONSIDERED = 1000, 4000
# Each mention considered is compared with each label, so fewer are considered once labels are many.
COMPARISONS = 2_400_000
# A model with few labels cannot be trusted about its own errors, so at first every mention counts as partly
# wrong, and the picks are simply typical. That part halves with every HALF_LIFE labels.
ASSUMED_DOUBT = 0.3
HALF_LIFE = 20
# The power of a mention's own doubt in its worth: an answer that the model foresaw teaches it little.
OWN_DOUBT = 0.5
# The power of a string's repeats in one document, which say little about how often others will use it.
REPEATS = 0.5
# An answer settles other mentions by the fourth power of their cosine, and those of its own string by at
# least SAME_STRING. Errors that earlier answers to a string have left are discounted by ASKED for each.
SAME_STRING = 0.6
ASKED = 0.5
NOTABLE = 0.2


def auto(pool: Pool, count: int) -> list[Pick]:
    """Greedy: an answer is worth the expected errors of the mentions that resemble it.

    Each pick, and each mention that an expert holds, discounts those errors, so a batch asks nothing twice.
    Until there are vectors to compare, word pairs stand in.
    """
    if pool.corpus.cold:
        return cross_product(pool, count)
    held = pool.taken - pool.labelled
    affordable = np.clip(COMPARISONS // (pool.labelled + 1), FEWEST_CONSIDERED, CONSIDERED)
    spans, repeats = _questions(pool, max(int(affordable), count))
    rankings = list(pool.linker().rankings(pool.corpus, spans))
    views = Views.stack([examples.views for examples, _ in rankings])
    doubt = np.clip(1 - np.concatenate([ranking.confidences for _, ranking in rankings]), 0, 1)
    assumed = ASSUMED_DOUBT * 0.5 ** (pool.labelled / HALF_LIFE)
    asked = Counter(fold(pool.corpus.surface(span)) for span in pool.spans[: pool.labelled])
    discounts = np.array([1 + ASKED * asked[string] for string in views.string])
    errors = ((doubt + assumed) * repeats**REPEATS / discounts).astype(np.float32)
    influence = _influence(views)
    errors *= np.prod(1 - influence[:held], axis=0)

    own, free = (doubt + assumed) ** OWN_DOUBT, np.arange(len(spans)) >= held
    picks = []
    for _ in range(count):
        row = int(np.argmax(np.where(free, own * (influence @ errors), -1)))
        alike = max(0, int(repeats @ (influence[row] > NOTABLE)) - 1)
        picks.append(Pick(spans[row], _reason(alike, doubt[row], typical=assumed > doubt[row])))
        errors *= 1 - influence[row]
        free[row] = False
    return picks


def _questions(pool: Pool, most: int) -> tuple[list[Span], Floats]:
    """The held mentions, then free ones, each with how many it stands for.

    One mention stands for its string's repeats in a document. The repeats follow only if there is room.
    """
    groups: dict[tuple[str, str], list[Span]] = {}
    for span in pool.spans[pool.taken :]:
        groups.setdefault((span.document, pool.corpus.surface(span)), []).append(span)
    weights = {group[0]: len(group) for group in groups.values()}
    others = [span for span in pool.spans[pool.taken :] if span not in weights]
    held = pool.spans[pool.labelled : pool.taken]
    spans = [*held, *[*weights, *others][:most]]
    return spans, np.array([weights.get(span, 0) for span in spans], np.float32)


def _influence(views: Views) -> Floats:
    """(mentions, mentions): how far the answer for one would settle the other, from 0 to 1."""
    sides = [unit(vectors - vectors.mean(axis=0)) for vectors in (views.string_vector, views.mention_vector)]
    points = unit(np.hstack(sides))
    influence = points @ points.T.copy()
    np.clip(influence, 0, 1, out=influence)
    influence *= influence
    influence *= influence
    _, strings = np.unique(views.string, return_inverse=True)
    same = np.nonzero(strings[:, None] == strings[None, :])
    influence[same] += SAME_STRING * (1 - influence[same])
    return influence


def _reason(alike: int, doubt: float, *, typical: bool) -> str:
    others = f"{alike:,} similar mention{'' if alike == 1 else 's'}"
    if typical:
        return f"Stands for {others}." if alike else "Is unlike the mentions asked so far."
    sure = f"The linker is {1 - doubt:.0%} sure of it"
    return f"{sure}, and the answer bears on {others}." if alike else f"{sure}."
