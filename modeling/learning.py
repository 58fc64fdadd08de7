"""The two steps of the loop, shared by the app, the command line and the simulator."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from modeling.corpus import Corpus
from modeling.hashing import stable_rank
from modeling.linker import QUICK_CLASSES, Linker
from modeling.progress import Progress, silent
from modeling.records import Labels, Span
from modeling.selection import STRATEGY_FUNCTIONS
from modeling.selection.pool import Pick, Pool
from modeling.settings import Settings

if TYPE_CHECKING:
    from modeling.refined.fine_tuning import FineTuning

SAMPLE_SIZE = 8000
WARM_UP_SAMPLE_SIZE = 2000


def train(
    corpus: Corpus,
    labels: Labels,
    settings: Settings,
    previous: Linker | None = None,
    progress: Progress = silent,
    *,
    pool: Sequence[Span] = (),
) -> Linker:
    """`previous` lends its cross-validated settings, until the labels have doubled.

    A fine-tuned model warms up on `pool`, which must hold no audit or test mention.
    """
    if settings.fine_tuned:
        run = fine_tuning(corpus, labels, settings, pool=pool, progress=progress)
        run.finish(progress)
        return run.linker()
    spans = sorted(labels)
    corpus.prepare(spans, progress)
    lender = previous.model if previous and previous.settings == settings else None
    model = QUICK_CLASSES[settings.model].fit(
        corpus.featurizer, corpus.examples(spans), [labels[span] for span in spans], settings, lender
    )
    return Linker(corpus.kb, settings, model, len(spans))


def fine_tuning(
    corpus: Corpus,
    labels: Labels,
    settings: Settings,
    *,
    pool: Sequence[Span] = (),
    checkpoints: Path | None = None,
    progress: Progress = silent,
) -> "FineTuning":
    """What `train` does for a fine-tuned model, to be run step by step and resumed from `checkpoints`."""
    from modeling.refined.fine_tuning import FineTuning

    unlabelled = _first_documents(sorted({*pool} - labels.keys()), WARM_UP_SAMPLE_SIZE, settings.seed)
    corpus.prepare([*sorted(labels), *unlabelled], progress)
    progress("Preparing to fine-tune", 0)
    return FineTuning(corpus, labels, settings, unlabelled, checkpoints)


def select(
    corpus: Corpus,
    pool: Sequence[Span],
    count: int,
    settings: Settings,
    *,
    labels: Labels,
    pending: Sequence[Span] = (),
    linker: Linker | None = None,
    progress: Progress = silent,
) -> list[Pick]:
    """Up to `count` mentions of the pool that are neither labelled nor `pending` with an expert."""
    taken = dict.fromkeys([*sorted(labels), *sorted(pending)])
    considered = pool if settings.strategy == "random" else _sample(pool, len(taken) + count, settings.seed)
    free = sorted({*considered} - taken.keys(), key=lambda span: _rank(settings.seed, *span))
    if not free or count < 1:
        return []
    spans = [*taken, *free]
    if settings.strategy != "random":
        corpus.prepare(spans, progress)
    choice = Pool(
        corpus,
        spans,
        len(labels),
        len(taken),
        settings.seed,
        lambda: linker or train(corpus, labels, settings.while_labelling, progress=progress),
    )
    return STRATEGY_FUNCTIONS[settings.strategy](choice, min(count, len(free)))


def uses_vectors(settings: Settings) -> bool:
    """Whether selection needs the encoder, or does as well on a cold corpus and starts minutes sooner."""
    return settings.strategy in ("auto", "dense")


def _sample(pool: Sequence[Span], needed: int, seed: int) -> Sequence[Span]:
    """The sample grows in steps, so that it is always at least twice what is needed from it."""
    return _first_documents(pool, SAMPLE_SIZE * (1 + 2 * needed // SAMPLE_SIZE), seed)


def _first_documents(pool: Sequence[Span], size: int, seed: int) -> Sequence[Span]:
    """Whole documents in a fixed random order, since features are computed by the document."""
    if len(pool) <= size:
        return pool
    mentions, ranks, held = Counter(span.document for span in pool), dict[str, int](), 0
    for document in sorted(mentions, key=lambda document: stable_rank(seed, document)):
        ranks[document] = len(ranks)
        if (held := held + mentions[document]) >= size:
            break
    chosen = (span for span in pool if span.document in ranks)
    return sorted(chosen, key=lambda span: (ranks[span.document], span))[:size]


_rank = lru_cache(maxsize=4 * SAMPLE_SIZE)(stable_rank)
