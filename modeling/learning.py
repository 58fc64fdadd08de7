"""The two steps of the loop, shared by the app, the command line and the simulator."""

from collections.abc import Sequence
from functools import lru_cache

from modeling.corpus import Corpus
from modeling.hashing import stable_rank
from modeling.linker import MODEL_CLASSES, Linker
from modeling.progress import Progress, silent
from modeling.records import Labels, Span
from modeling.selection import STRATEGY_FUNCTIONS
from modeling.selection.pool import Pick, Pool
from modeling.settings import Settings

SAMPLE_SIZE = 8000


def train(
    corpus: Corpus,
    labels: Labels,
    settings: Settings,
    previous: Linker | None = None,
    progress: Progress = silent,
) -> Linker:
    """`previous` lends its cross-validated settings, until the labels have doubled."""
    spans = sorted(labels)
    corpus.prepare(spans, progress)
    lender = previous.model if previous and previous.settings == settings else None
    model = MODEL_CLASSES[settings.model].fit(
        corpus.featurizer, corpus.examples(spans), [labels[span] for span in spans], settings, lender
    )
    return Linker(corpus.kb, settings, model, len(spans))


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
        lambda: linker or train(corpus, labels, settings),
    )
    return STRATEGY_FUNCTIONS[settings.strategy](choice, min(count, len(free)))


def uses_vectors(settings: Settings) -> bool:
    """Whether selection needs the encoder, or does as well on a cold corpus and starts minutes sooner."""
    return settings.strategy in ("auto", "dense")


def _sample(pool: Sequence[Span], needed: int, seed: int) -> Sequence[Span]:
    """Whole documents in a fixed random order, since features are computed by the document.

    The sample grows in steps, so that it is always at least twice what is needed from it.
    """
    size = SAMPLE_SIZE * (1 + 2 * needed // SAMPLE_SIZE)
    if len(pool) <= size:
        return pool
    ranks = {document: stable_rank(seed, document) for document in {span.document for span in pool}}
    return sorted(pool, key=lambda span: (ranks[span.document], span))[:size]


_rank = lru_cache(maxsize=4 * SAMPLE_SIZE)(stable_rank)
