"""`auto`: representative mentions first, then those whose answers would fix the most errors in the pool."""

from collections import Counter

import numpy as np

from modeling.arrays import Floats, unit
from modeling.features.examples import Examples
from modeling.selection.cover import cross_product
from modeling.selection.pool import Pick, Pool

CONSIDERED = 4000
# A model with few labels cannot be trusted about its own errors, so at first every mention counts as partly
# wrong. That part halves every so many labels.
FIRST_DOUBT = 0.3
HALF_LIFE = 20
OWN_DOUBT = 0.5
REPEATS = 0.5
SHARPNESS = 4
SAME_STRING = 0.6
ASKED = 0.5


def auto(pool: Pool, count: int) -> list[Pick]:
    """Greedy: an answer is worth the expected errors of the mentions that resemble it.

    Each pick, and each mention that an expert holds, discounts those errors, so a batch asks nothing twice.
    Until there are vectors to compare, word pairs stand in.
    """
    if pool.corpus.cold:
        return cross_product(pool, count)
    held = pool.taken - pool.labelled
    spans = pool.spans[pool.labelled : pool.taken + max(CONSIDERED, count)]
    examples = pool.corpus.examples(spans)
    doubt = 1 - np.concatenate([r.confidences for _, r in pool.linker().rankings(pool.corpus, spans)])
    assumed = FIRST_DOUBT * 0.5 ** (pool.labelled / HALF_LIFE)
    influence = _influence(examples)
    asked = Counter(pool.corpus.examples(pool.spans[: pool.labelled]).views.string)
    errors = (
        (doubt + assumed) * _novelty(examples) / [1 + ASKED * asked[s] for s in examples.views.string]
    ).astype(np.float32)
    appeal = (doubt + assumed) ** OWN_DOUBT
    for row in range(held):
        errors *= 1 - influence[row]
    appeal[:held] = -1

    picks = []
    for _ in range(count):
        fixed = influence @ errors
        row = int(np.argmax(np.where(appeal >= 0, appeal * fixed, -1)))
        alike = int(np.count_nonzero(influence[row] > 0.2)) - 1
        picks.append(Pick(spans[row], _reason(alike, doubt[row], typical=assumed > doubt[row])))
        errors *= 1 - influence[row]
        appeal[row] = -1
    return picks


def _influence(examples: Examples) -> Floats:
    """(mentions, mentions): how far the answer for one would settle the other, from 0 to 1."""
    views = examples.views
    sides = [unit(vectors - vectors.mean(axis=0)) for vectors in (views.string_vector, views.mention_vector)]
    points = unit(np.hstack(sides))
    influence = np.clip(points @ points.T, 0, 1) ** SHARPNESS
    _, strings = np.unique(views.string, return_inverse=True)
    same = strings[:, None] == strings[None, :]
    influence[same] += SAME_STRING * (1 - influence[same])
    return influence


def _novelty(examples: Examples) -> Floats:
    """Repeats of a string in one document say little about how often it will come up in others."""
    keys = list(zip(examples.surroundings.document, examples.views.string, strict=True))
    repeats = Counter(keys)
    return np.array([repeats[key] ** -REPEATS for key in keys])


def _reason(alike: int, doubt: float, *, typical: bool) -> str:
    others = f"{alike:,} similar mention{'' if alike == 1 else 's'}"
    if typical:
        return f"Stands for {others}."
    return f"The linker is {1 - doubt:.0%} sure of it" + (
        f", and the answer bears on {others}." if alike else "."
    )
