"""Greedy maximum coverage: section 4.2 of Primadhanty and Quattoni."""

import heapq

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Bools, Ints, blocks
from modeling.features.examples import Examples, Pairs
from modeling.kb import KnowledgeBase
from modeling.selection.pool import Pick, Pool
from modeling.sparse import Sparse, indexed, vocabulary_of

RAREST_PAIR = 5
COUNTS_PER_BLOCK = 5_000_000


def cross_product(pool: Pool, count: int) -> list[Pick]:
    """A mention covers each pair of a word in its context and a word in a candidate's description."""
    picks = greedy_cover(*word_sets(pool.corpus.kb, pool.examples), count, pool.taken, RAREST_PAIR)
    reason = "Brings {:,} new pairs of a context word and a description word."
    return [Pick(pool.spans[row], reason.format(gain)) for row, gain in picks]


def candidates(pool: Pool, count: int) -> list[Pick]:
    """A mention covers its candidates."""
    entities = _candidate_matrix(pool.examples.pairs, len(pool.corpus.kb))
    picks = greedy_cover(csr_array(np.ones((len(pool.spans), 1))), entities, count, pool.taken, 1)
    return [Pick(pool.spans[row], f"Brings {gain:,} new candidate entities.") for row, gain in picks]


def word_sets(kb: KnowledgeBase, examples: Examples) -> tuple[Sparse, Sparse]:
    """For each mention, the words of its context and those of its candidates' descriptions."""
    words = list(examples.views.context_words)
    descriptions = _candidate_matrix(examples.pairs, len(kb)) @ kb.description_words
    return indexed(words, vocabulary_of(words)), descriptions.sign()


def greedy_cover(left: Sparse, right: Sparse, count: int, taken: int, rarest: int) -> list[tuple[int, int]]:
    """The rows that cover the most, with what each gains. Row i covers the cells left[i] × right[i].

    Cells in fewer than `rarest` rows do not count, the first `taken` rows are covered already, and ties go to
    the earlier row. Once nothing is left to cover, covering starts afresh among the rows not yet picked.

    The cross products are never listed. Gains can only fall, so each row waits in a heap under its last
    known gain and is looked at again only when it reaches the top: the picks are those of plain greedy.
    """
    left, right = (_frequent_columns(matrix, rarest) for matrix in (left, right))
    wanted = _frequent_cells(left, right, rarest)
    starts, columns = left.indices.astype(np.int64)[:, None] * wanted.shape[1], right.indices.astype(np.int64)
    lefts, rights = left.indptr.tolist(), right.indptr.tolist()

    def cells(row: int) -> Ints:
        return starts[lefts[row] : lefts[row + 1]] + columns[rights[row] : rights[row + 1]]

    bounds = np.minimum(np.diff(left.indptr) * np.diff(right.indptr), left @ wanted.sum(axis=1)).astype(int)
    uncovered = wanted.ravel().copy()
    for row in range(taken):
        uncovered[cells(row)] = False
    heap = sorted((-bound, row) for row, bound in enumerate(bounds.tolist()) if row >= taken)
    picks: list[tuple[int, int]] = []
    fresh = not taken
    while heap and len(picks) < count:
        _, row = heapq.heappop(heap)
        gain = int(np.count_nonzero(uncovered.take(cells(row))))
        if heap and (-gain, row) > heap[0]:
            heapq.heappush(heap, (-gain, row))
        elif gain or fresh:
            picks.append((row, gain))
            uncovered[cells(row)] = False
            fresh = not gain
        else:
            uncovered, fresh = wanted.ravel().copy(), True
            heap = sorted((-int(bounds[waiting]), waiting) for _, waiting in [*heap, (0, row)])
    return picks


def _frequent_columns(matrix: Sparse, rarest: int) -> Sparse:
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return matrix[:, np.flatnonzero(counts >= rarest)].astype(np.float32)


def _frequent_cells(left: Sparse, right: Sparse, rarest: int) -> Bools:
    by_column = left.T.tocsr()
    frequent = np.zeros((left.shape[1], right.shape[1]), bool)
    for block in blocks(len(frequent), COUNTS_PER_BLOCK // max(1, right.shape[1])):
        frequent[block] = (by_column[block] @ right).toarray() >= rarest
    return frequent


def _candidate_matrix(pairs: Pairs, entity_count: int) -> Sparse:
    ones = np.ones(len(pairs.entities), np.float32)
    return csr_array((ones, pairs.entities, pairs.offsets), (len(pairs.offsets) - 1, entity_count))
