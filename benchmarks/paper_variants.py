"""Variants of the paper's model that Tightlink does not offer: other descriptions, fits and uses of A*."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array

from benchmarks.corpora import Task
from modeling.arrays import Floats, Ints, list_ranks, list_softmax, offsets_of
from modeling.features.examples import Pairs, Views
from modeling.hashing import stable_rank
from modeling.kb import KnowledgeBase
from modeling.learning import select
from modeling.records import Labels
from modeling.settings import Settings
from modeling.simulation import in_kb_only
from modeling.sparse import Sparse
from modeling.tensor.attention import WordPairs
from modeling.tensor.bilinear import Bilinear
from modeling.tensor.completion import ROUNDING, THRESHOLD, Completion
from modeling.tensor.likelihood import Likelihood
from modeling.tensor.terms import coefficient_matrix, vector_scores
from modeling.text import words

GENERIC_TITLES = 10
# Appendix E of the paper: LIP = 10, and at most 30 iterations.
PROXIMAL_STEP, PROXIMAL_STEPS = 0.1, 30


@dataclass(frozen=True)
class Side:
    """Mentions, their candidates, and the position in the KB of each one's entity."""

    views: Views
    pairs: Pairs
    answers: Ints

    @classmethod
    def of(cls, task: Task, labels: Labels) -> "Side":
        examples = task.corpus.examples(list(labels))
        answers = np.array([task.corpus.kb.position(label.entities[0]) for label in labels.values()])
        return cls(examples.views, replace(examples.pairs, features={}), answers)

    @property
    def targets(self) -> Floats:
        return (self.pairs.entities == self.answers[self.pairs.rows]) * 1.0

    def with_answers_listed(self) -> "Side":
        missing = np.flatnonzero(np.bincount(self.pairs.rows, self.targets, len(self.answers)) == 0)
        added = Pairs.bare(missing, self.answers[missing], len(self.answers))
        return replace(self, pairs=self.pairs.joined(added))

    def shuffled(self) -> "Side":
        """Candidates in a random order, so that a tie no longer goes to the higher prior."""
        noise = np.random.default_rng(0).random(len(self.pairs.entities))
        return replace(self, pairs=self.pairs.keep(np.lexsort((noise, self.pairs.rows))))

    def accuracy(self, scores: Floats) -> float:
        # Rounding keeps sums that are equal on paper tied.
        best = list_ranks(scores.round(4), self.pairs.offsets) == 0
        return float(self.targets[best].sum() / len(self.answers))


@dataclass(frozen=True)
class Terms:
    """For each held-out pair: the W and Z terms, and sums over its `cells` of A, A* and A* unthresholded."""

    vectors: Floats
    attention: Floats
    completed: Floats
    unthresholded: Floats
    cells: Floats


@dataclass(frozen=True)
class Trial:
    """One set of labels, and what a model fitted to them is scored on."""

    kb: KnowledgeBase
    entity_vectors: Floats
    labelled: Side
    held_out: Side

    def gaussian(self, vector_variance: float, word_variance: float) -> Terms:
        """The fit of `tensor-paper`, with any prior variances."""
        side, word_pairs = self.labelled, self._word_pairs(self.labelled)
        similarities = vector_variance * self._similarities(side)
        bilinear = Bilinear(side.pairs, word_pairs, similarities, self.entity_vectors, word_variance)
        none = np.zeros((len(side.targets), 0))
        fit = Likelihood(
            side.pairs.offsets, side.targets, none.sum(axis=1), none, np.zeros(0), bilinear.kernel
        ).minimise()
        profiles = word_pairs.profiles(word_variance * fit.coefficients)
        return self._terms(vector_variance * fit.coefficients, word_pairs.contexts, profiles)

    def proximal(self, vector_scale: float, penalty: float) -> Terms:
        """A few steps of FISTA on the summed loss, with an L1 penalty on A.

        `vector_scale` stands for the fourth power of the vectors' length, which the paper leaves raw.
        """
        side, word_pairs = self.labelled, self._word_pairs(self.labelled)
        design, cells = _cell_design(word_pairs, side.pairs)
        count = design.shape[1]
        point = ahead = np.zeros(count + len(side.targets))
        for step in range(PROXIMAL_STEPS):
            scores = design @ ahead[:count] + self._vector_scores(side, ahead[count:])
            residuals = list_softmax(scores, side.pairs.offsets) - side.targets
            moved = ahead - PROXIMAL_STEP * np.concatenate([design.T @ residuals, vector_scale * residuals])
            moved[:count] -= np.clip(moved[:count], -PROXIMAL_STEP * penalty, PROXIMAL_STEP * penalty)
            point, ahead = moved, moved + step / (step + 3) * (moved - point)
        shape = (word_pairs.contexts.shape[1], word_pairs.descriptions.shape[1])
        attention = csr_array((point[:count].astype(np.float32), np.unravel_index(cells, shape)), shape)
        attention.eliminate_zeros()
        return self._terms(point[count:], eye_array(shape[0], dtype=np.float32, format="csr"), attention)

    def _terms(self, coefficients: Floats, contexts: Sparse, profiles: Sparse) -> Terms:
        """A is contexts.T @ profiles, and `coefficients` give W and Z."""
        word_pairs = replace(self._word_pairs(self.held_out), labelled_contexts=contexts)
        completion = Completion.of(contexts, profiles)
        return Terms(
            vectors=self._vector_scores(self.held_out, coefficients),
            attention=word_pairs.scores(profiles),
            completed=word_pairs.published_scores(completion),
            unthresholded=Unthresholded(completion.left, completion.right).excess(
                word_pairs.contexts, word_pairs.descriptions, word_pairs.offsets
            ),
            cells=word_pairs.cells,
        )

    def _word_pairs(self, side: Side) -> WordPairs:
        return WordPairs.of(self.kb, self.labelled.views, side.views, side.pairs, shortlist=None)

    def _similarities(self, side: Side) -> Floats:
        views, labelled = side.views, self.labelled.views
        of_w = views.mention_vector @ labelled.mention_vector.T
        return of_w + views.context_vector @ labelled.context_vector.T

    def _vector_scores(self, side: Side, coefficients: Floats) -> Floats:
        profiles = coefficient_matrix(coefficients, self.labelled.pairs, len(self.kb)) @ self.entity_vectors
        return vector_scores(self._similarities(side), profiles, self.entity_vectors, side.pairs)


class Unthresholded(Completion):
    """Its `excess` is the sum of p² itself."""

    def cells(self, context_words: Ints, description_words: Ints) -> Floats:
        products = self.left[context_words][:, None] * self.right[description_words]
        return (products.cumsum(axis=2) > ROUNDING).mean(axis=2) ** 2 + THRESHOLD


def trials(task: Task, budget: int, seeds: Sequence[int]) -> Iterator[Trial]:
    """For each seed, the labels that cross-product selection buys from two thirds of the pool's documents.

    From the whole of so small a pool, every seed would buy much the same labels.
    """
    corpus, pool = task.corpus, in_kb_only(task.pool)
    held_out = Side.of(task, in_kb_only(task.held_out))
    for seed in seeds:
        offered = [span for span in pool if stable_rank(seed, "offered", span.document) % 3]
        picks = select(corpus, offered, budget, Settings(strategy="cross-product", seed=seed), labels={})
        labelled = Side.of(task, {pick.span: pool[pick.span] for pick in picks}).with_answers_listed()
        yield Trial(corpus.kb, corpus.featurizer.comparison.vectors.profiles, labelled, held_out)


def type_like(kb: KnowledgeBase) -> KnowledgeBase:
    """Entities described by their types and their titles' generic words, or else as "thing".

    A word is generic if enough titles have it in lower case: "team", "footballer", "river".
    """
    lower_case = (re.findall(r"\b[a-z]{3,}\b", entity.name) for entity in kb.entities)
    counts = Counter(word for found in lower_case for word in set(kb.language.content(found)))
    described = []
    for entity in kb.entities:
        generic = [word for word in words(entity.name) if counts[word] >= GENERIC_TITLES]
        description = " ".join([*entity.types, *generic]) or "thing"
        described.append(replace(entity, description=description, types=()))
    return KnowledgeBase(described)


def _cell_design(word_pairs: WordPairs, pairs: Pairs) -> tuple[Sparse, Ints]:
    """(pairs, cells) with a one where a pair has a cell of A, and the flat positions in A of those cells."""
    contexts, descriptions = (
        np.split(matrix.indices.astype(np.int64), matrix.indptr[1:-1])
        for matrix in (word_pairs.contexts, word_pairs.descriptions)
    )
    width = word_pairs.descriptions.shape[1]
    rows = [
        (contexts[row][:, None] * width + described).ravel()
        for row, described in zip(pairs.rows, descriptions, strict=True)
    ]
    cells, columns = np.unique(np.concatenate(rows), return_inverse=True)
    return csr_array((np.ones(len(columns)), columns, offsets_of(map(len, rows)))), cells
