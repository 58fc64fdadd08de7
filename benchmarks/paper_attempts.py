"""Choosing `tensor-paper`'s prior variances, and looking for the paper's gain from completion.

Everything here is measured on a cut of aida's train split.
"""

import statistics
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.corpora import Task, first, for_tuning
from benchmarks.paper_variants import Terms, Trial, trials, type_like
from benchmarks.results import kept, percent, table
from modeling.arrays import Floats
from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents
from modeling.kb import KnowledgeBase
from modeling.records import Document, labels_of
from modeling.settings import ENGLISH_ENCODER
from modeling.tensor.completion import THRESHOLD
from modeling.tensor.paper import VECTOR_VARIANCE, WORD_VARIANCE

SEEDS = (1, 2, 3, 4, 5)
BUDGETS = (50, 200)
VECTOR_VARIANCES, WORD_VARIANCES = (1, 10, 100, 1000), (0.003, 0.03, 0.3, 3)
MULTIPLIERS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
ENCODERS = {"MiniLM": ENGLISH_ENCODER, "BERT": "google-bert/bert-base-uncased"}
SUBSET_POOL, SUBSET_HELD_OUT, SUBSET_CANDIDATES = 1500, 1000, 8

FITS: dict[str, Callable[[Trial], Terms]] = {
    "tuned L2": lambda trial: trial.gaussian(VECTOR_VARIANCE, WORD_VARIANCE),
    "strong L2 on A": lambda trial: trial.gaussian(VECTOR_VARIANCE, WORD_VARIANCE / 100),
    "strong L2 on W and Z": lambda trial: trial.gaussian(1, WORD_VARIANCE),
    "proximal, L1 0.01": lambda trial: trial.proximal(1, 0.01),
    "proximal, L1 0.3": lambda trial: trial.proximal(1, 0.3),
    "proximal, L1 0.01, long vectors": lambda trial: trial.proximal(10_000, 0.01),
}
FEW_FITS = ("tuned L2", "proximal, L1 0.01")
# What is added to the W and Z terms.
FIXED: dict[str, Callable[[Terms], Floats]] = {
    "A": lambda terms: terms.attention,
    "nothing": lambda terms: np.zeros_like(terms.attention),
    "A*": lambda terms: terms.completed,
    "0.1 a cell": lambda terms: THRESHOLD * terms.cells,
}
MULTIPLIED: dict[str, Callable[[Terms, float], Floats]] = {
    "k A*": lambda terms, k: k * terms.completed,
    "k A*, no threshold": lambda terms, k: k * terms.unthresholded,
    "k mean A*": lambda terms, k: k * terms.completed / np.maximum(terms.cells, 1),
    "A + k mean A*": lambda terms, k: terms.attention + k * terms.completed / np.maximum(terms.cells, 1),
    "A - k a cell": lambda terms, k: terms.attention - k * terms.cells,
}
DESCRIPTIONS = {
    "titles": FITS,
    "type-like in A": FITS,
    "type-like throughout": FEW_FITS,
    "type-like throughout, shuffled": FEW_FITS,
}


class Study:
    """The trials of one encoder, on the whole cut or on a subset small enough for BERT."""

    def __init__(self, data: Path, encoder: str, *, subset: bool, quick: bool) -> None:
        self._data, self._encoder, self._subset = data, ENCODERS[encoder], subset
        self._seeds = SEEDS[:2] if quick else SEEDS
        self._name = f"paper-attempts/{'quick/' * quick}{encoder}{'-subset' * subset}"

    def variances(self, vector: float, word: float) -> list[float]:
        """The accuracy without completion, for each budget and seed."""

        def run() -> list[float]:
            every = (trial for budget in (*BUDGETS, 500) for trial in self._trials(budget, "titles"))
            return [_accuracies(trial, trial.gaussian(vector, word))["A"][0] for trial in every]

        return kept(f"{self._name}/variances-{vector}-{word}", run)

    def row(self, budget: int, descriptions: str, fit: str) -> list[str]:
        """The mean accuracy of each way to score, at its best multiplier if it has one."""
        runs = kept(
            f"{self._name}/{budget} {descriptions} {fit}".replace(",", "").replace(" ", "-"),
            lambda: [_accuracies(trial, FITS[fit](trial)) for trial in self._trials(budget, descriptions)],
        )
        by_multiplier = (zip(*(run[name] for run in runs), strict=True) for name in (*FIXED, *MULTIPLIED))
        return [percent(max(choices, key=statistics.fmean)) for choices in by_multiplier]

    def _trials(self, budget: int, descriptions: str) -> Iterable[Trial]:
        for trial in trials(self._task, budget, self._seeds):
            if "type-like" in descriptions:
                trial = replace(trial, kb=self._type_like)
            if "throughout" in descriptions:
                trial = replace(trial, entity_vectors=self._type_like_vectors)
            yield replace(trial, held_out=trial.held_out.shuffled()) if "shuffled" in descriptions else trial

    @cached_property
    def _task(self) -> Task:
        task = for_tuning(self._data, "aida")
        return _subset(task, self._data, self._encoder) if self._subset else task

    @cached_property
    def _type_like(self) -> KnowledgeBase:
        return type_like(self._task.corpus.kb)

    @cached_property
    def _type_like_vectors(self) -> Floats:
        return Embeddings(self._encoder).texts([entity.description for entity in self._type_like.entities])


def tables(data: Path, quick: bool) -> dict[str, str]:
    """`quick` takes two seeds and leaves BERT out."""
    whole = Study(data, "MiniLM", subset=False, quick=quick)
    encoders = {name: Study(data, name, subset=True, quick=quick) for name in list(ENCODERS)[: 2 - quick]}
    scorings = [name.replace("*", r"\*") for name in (*FIXED, *MULTIPLIED)]
    variances = table(
        ["variance of W and Z", *(f"of A: {word}" for word in WORD_VARIANCES)],
        ([v, *(percent(whole.variances(v, w)) for w in WORD_VARIANCES)] for v in VECTOR_VARIANCES),
    )
    attempts = {
        f"paper-attempts-{budget}": table(
            ["descriptions", "fit", *scorings],
            ([d, fit, *whole.row(budget, d, fit)] for d, fits in DESCRIPTIONS.items() for fit in fits),
        )
        for budget in BUDGETS
    }
    by_encoder = table(
        ["labels", "descriptions", "fit", "encoder", *scorings],
        (
            [budget, descriptions, fit, name, *study.row(budget, descriptions, fit)]
            for budget, descriptions, fit in product(BUDGETS, ("titles", "type-like in A"), FEW_FITS)
            for name, study in encoders.items()
        ),
    )
    return {"paper-variances": variances, **attempts, "paper-encoders": by_encoder}


def _accuracies(trial: Trial, terms: Terms) -> dict[str, list[float]]:
    added = {name: [score(terms)] for name, score in FIXED.items()}
    added |= {name: [score(terms, k) for k in MULTIPLIERS] for name, score in MULTIPLIED.items()}
    return {name: [trial.held_out.accuracy(terms.vectors + each) for each in added[name]] for name in added}


def _subset(task: Task, data: Path, encoder: str) -> Task:
    """The leading documents of each side, their likeliest candidates, and only the entities they need."""
    by_id = {document.id: document for document in read_documents(data / "aida" / "train.jsonl")}
    pool, held_out = (
        [
            _shortened(d)
            for d in first([by_id[name] for name in dict.fromkeys(s.document for s in side)], size)
        ]
        for side, size in ((task.pool, SUBSET_POOL), (task.held_out, SUBSET_HELD_OUT))
    )
    documents = pool + held_out
    needed = {c.id for d in documents for mention in d.mentions or () for c in mention.candidates or ()}
    needed |= {entity for label in labels_of(documents).values() for entity in label.entities}
    kb = KnowledgeBase([replace(e, aliases=()) for e in task.corpus.kb.entities if e.id in needed])
    return Task(Corpus(kb, documents, Embeddings(encoder)), labels_of(pool), labels_of(held_out))


def _shortened(document: Document) -> Document:
    mentions = (
        replace(m, candidates=(m.candidates or ())[:SUBSET_CANDIDATES]) for m in document.mentions or ()
    )
    return replace(document, mentions=tuple(mentions))


if __name__ == "__main__":
    print(*tables(Path(sys.argv[1]), "--quick" in sys.argv).values(), sep="\n\n")
