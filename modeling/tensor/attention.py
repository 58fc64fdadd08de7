"""The attention matrix A over pairs of a context word and a description word, and its completion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modeling.arrays import Bools, Floats, Ints, owners_of
from modeling.features.examples import Pairs, Views
from modeling.kb import KnowledgeBase
from modeling.sparse import Sparse, indexed, vocabulary_of
from modeling.tensor.completion import THRESHOLD, Completion
from modeling.tensor.terms import scaled_rows, word_scores


@dataclass(frozen=True)
class WordPairs:
    """The words on both sides of some pairs, over the vocabulary of the labelled mentions' contexts.

    `contexts` is (mentions, context words) and `descriptions` (pairs, description words). `cells` counts
    each pair's word pairs, those that A has no row for included, and `scales` multiplies its sum over them.
    """

    contexts: Sparse
    descriptions: Sparse
    offsets: Ints
    cells: Floats
    scales: Floats
    labelled_contexts: Sparse

    @classmethod
    def of(
        cls, kb: KnowledgeBase, labelled: Views, views: Views, pairs: Pairs, *, shortlist: Bools | None
    ) -> "WordPairs":
        """With a `shortlist`, only its pairs count, each divided by the square root of its cell count."""
        vocabulary = vocabulary_of(labelled.context_words)
        descriptions = kb.description_words[pairs.entities]
        context_sizes = np.array([len(words) for words in views.context_words], np.float32)
        cells = context_sizes[pairs.rows] * np.diff(descriptions.indptr)
        sizes = context_lengths(views)[pairs.rows] * np.sqrt(np.maximum(np.diff(descriptions.indptr), 1))
        scales = np.ones_like(cells) if shortlist is None else shortlist / sizes
        return cls(
            contexts=indexed(list(views.context_words), vocabulary),
            descriptions=scaled_rows(descriptions, scales),
            offsets=pairs.offsets,
            cells=cells,
            scales=scales,
            labelled_contexts=indexed(list(labelled.context_words), vocabulary),
        )

    def profiles(self, coefficients: Floats) -> Sparse:
        """For training pairs, the P of A = contexts.T @ P: (labelled mentions, description words)."""
        by_mention = (coefficients.astype(np.float32), np.arange(len(coefficients)), self.offsets)
        shape = (self.contexts.shape[0], len(coefficients))
        return type(self.descriptions)(by_mention, shape) @ self.descriptions

    def scores(self, profiles: Sparse, further: Floats | None = None) -> Floats:
        """The sum of A over each pair's cells, and of a term with `further` similarities, in one pass."""
        similarities = self._shared_words if further is None else self._shared_words + further
        return word_scores(similarities, profiles, self.descriptions, self.offsets)

    def published_scores(self, completion: Completion) -> Floats:
        """The same sum with A* in A's place."""
        return self.scales * (self._excess(completion) + THRESHOLD * self.cells)

    def completion_feature(self, completion: Completion) -> Floats:
        """The mean of A* - threshold over each pair's cells, less its mean over the mention's shortlist."""
        means = self._excess(completion) / np.maximum(self.cells, 1)
        counted, rows = self.scales > 0, owners_of(self.offsets)
        usual = np.bincount(rows, means) / np.maximum(np.bincount(rows, counted), 1)
        return counted * (means - usual[rows])

    def _excess(self, completion: Completion) -> Floats:
        return completion.excess(self.contexts, self.descriptions, self.offsets)

    @cached_property
    def _shared_words(self) -> Floats:
        return (self.contexts @ self.labelled_contexts.T).toarray()


def context_lengths(views: Views) -> Floats:
    """The length of each context's vector of ones, where an empty context counts as one word."""
    return np.sqrt(np.array([max(1, len(words)) for words in views.context_words], np.float32))
