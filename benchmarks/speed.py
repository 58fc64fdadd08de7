"""Speed, each figure beside its baseline in one run. It needs an otherwise idle machine."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from benchmarks.command import kept_unless
from benchmarks.corpora import SIX, first, for_testing, for_tuning
from benchmarks.results import table, timed
from modeling.arrays import offsets_of
from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents, read_kb
from modeling.kb import KnowledgeBase
from modeling.learning import select, train
from modeling.records import labels_of
from modeling.selection.cover import RAREST_PAIR, greedy_cover, word_sets
from modeling.settings import ENGLISH_ENCODER, Settings
from modeling.sparse import Sparse

PICKS = 200
LABELS = (500, 2000)
BATCH = 30
REPEATS = 3


def plain_greedy(left: Sparse, right: Sparse) -> tuple[int, float]:
    """The coverage of greedy picks from the matrix of mentions by word pairs, and the picking's seconds."""
    rows = [
        (left.indices[a:b, None].astype(np.int64) * right.shape[1] + right.indices[c:d]).ravel()
        for a, b, c, d in zip(left.indptr, left.indptr[1:], right.indptr, right.indptr[1:], strict=False)
    ]
    _, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    sets = csr_array((np.ones(len(columns), np.float32), columns, offsets_of(map(len, rows))))
    sets = sets[:, np.flatnonzero(counts >= RAREST_PAIR)]
    started = time.perf_counter()
    uncovered = np.ones(sets.shape[1], np.float32)
    for _ in range(PICKS):
        best = int(np.argmax(sets @ uncovered))
        uncovered[sets.indices[sets.indptr[best] : sets.indptr[best + 1]]] = 0
    return int((uncovered == 0).sum()), time.perf_counter() - started


def cover(data: Path, quick: bool) -> list[list[Any]]:
    """Both sides start from the same words of the whole pool, with no sampling."""
    task = (for_tuning if quick else for_testing)(data, "aida")
    sides = word_sets(task.corpus.kb, task.corpus.examples(list(task.pool)))
    picks, seconds = timed(lambda: greedy_cover(*sides, PICKS, 0, RAREST_PAIR), REPEATS)
    (covered, picking), whole = timed(lambda: plain_greedy(*sides))
    return [
        ["Tightlink", seconds, sum(gain for _, gain in picks)],
        ["plain greedy", whole, covered],
        ["plain greedy, its matrix already built", picking, covered],
    ]


def learning(data: Path, name: str, quick: bool) -> list[list[float]]:
    """For each number of labels, the seconds of a retuning, of a plain retrain and of the next batch."""
    task = (for_tuning if quick else for_testing)(data, name)
    corpus, pool, rows = task.corpus, list(task.pool), []
    corpus.prepare(pool)
    for count in (count for count in LABELS if count < len(pool)):
        picks = select(corpus, pool, count, Settings(strategy="random"), labels={})
        labels = {pick.span: task.pool[pick.span] for pick in picks}
        linker, retuning = timed(partial(train, corpus, labels, Settings()))

        def retrain(labels: Any = labels, linker: Any = linker) -> object:
            # Completion is computed when it is first needed, so one prediction belongs to the retrain.
            return train(corpus, labels, Settings(), linker).predict(corpus, pool[:1])

        choose = partial(select, corpus, pool, BATCH, Settings(), labels=labels, linker=linker)
        rows.append([count, retuning, timed(retrain, REPEATS)[1], timed(choose, REPEATS)[1]])
    return rows


def scale(data: Path, copies: int, quick: bool) -> list[float]:
    """From files to 200 picks and a linker trained on them. Copies share their cached embeddings."""
    started = time.perf_counter()
    kb = KnowledgeBase(read_kb(data / "aida" / "entities.jsonl"))
    documents = [
        replace(document, id=f"{copy}/{document.id}")
        for copy in range(copies)
        for document in first(read_documents(data / "aida" / "train.jsonl"), 2000 if quick else 10**9)
    ]
    corpus, hidden = Corpus(kb, documents, Embeddings(ENGLISH_ENCODER)), labels_of(documents)
    labels, linker = {}, None
    for _ in range(4):
        picks = select(corpus, list(hidden), PICKS // 4, Settings(), labels=labels, linker=linker)
        labels |= {pick.span: hidden[pick.span] for pick in picks}
        linker = train(corpus, labels, Settings(), linker)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return [len(hidden), time.perf_counter() - started, peak]


def in_new_process(run: Callable[[], Any]) -> Any:
    """A fork server's children start small, whereas a spawned one inherits this process's peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as executor:
        return executor.submit(run).result()


def tables(data: Path, quick: bool) -> dict[str, str]:
    scaled = [
        kept_unless(quick, f"speed/scale-{n}", partial(in_new_process, partial(scale, data, n, quick)))
        for n in (1, 10)
    ]
    covers = kept_unless(quick, "speed/cover", partial(cover, data, quick))
    learnt = {
        name: kept_unless(quick, f"speed/learning-{name}", partial(learning, data, name, quick))
        for name in (SIX[:1] if quick else SIX)
    }

    def spread(count: int, column: int) -> str:
        seconds = [row[column] for rows in learnt.values() for row in rows if row[0] == count]
        return f"{median(seconds):.1f} s ({max(seconds):.1f} s)"

    return {
        "speed-cover": table(
            ["method", "time", "against Tightlink", "word pairs covered"],
            ([name, f"{s:.1f} s", f"{s / covers[0][1]:.1f}×", f"{n:,}"] for name, s, n in covers),
        ),
        "speed-learning": table(
            ["labels", "retuning", "retrain with completion", f"choosing the next {BATCH}"],
            ([f"{count:,}", *(spread(count, column) for column in (1, 2, 3))] for count in LABELS),
        ),
        "speed-scale": table(
            ["mentions in the pool", "time", "peak memory"],
            ([f"{n:,}", f"{s:.0f} s ({s / scaled[0][1]:.1f}×)", f"{gb:.1f} GB"] for n, s, gb in scaled),
        ),
    }
