"""The bilinear terms of the score, evaluated from training coefficients.

A term x' M y with M = sum of c[j, e] x_j y_e' scores a pair as sum over j of (x . x_j)(profile_j . y),
where profile_j = sum over e of c[j, e] y_e. So a term needs the mentions' similarities to the labelled
ones, (mentions, labelled), and the labelled mentions' profiles.
"""

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, Ints, blocks, list_sums, owners_of
from modeling.features.comparison import pair_dots
from modeling.features.examples import Pairs
from modeling.sparse import Sparse

MENTIONS_PER_BLOCK = 128


def coefficient_matrix(coefficients: Floats, pairs: Pairs, entity_count: int) -> Sparse:
    """(labelled mentions, entities)"""
    shape = (len(pairs.offsets) - 1, entity_count)
    return csr_array((coefficients.astype(np.float32), pairs.entities, pairs.offsets), shape)


def vector_scores(similarities: Floats, profiles: Floats, entity_vectors: Floats, pairs: Pairs) -> Floats:
    """b_m' W b_e + b_mc' Z b_e for each pair, where `profiles` is (labelled, size)."""
    return pair_dots([similarities @ profiles], pairs.rows, entity_vectors, pairs.entities)[0]


def word_scores(similarities: Floats, profiles: Sparse, descriptions: Sparse, offsets: Ints) -> Floats:
    """The sum of A[p, q] for each pair. `profiles` is (labelled, words), `descriptions` (pairs, words)."""
    by_word = profiles.T.tocsr()
    rows, pairs = owners_of(offsets), owners_of(descriptions.indptr)
    values = np.zeros(descriptions.nnz, np.float32)
    for block in blocks(len(similarities), MENTIONS_PER_BLOCK):
        cells = slice(descriptions.indptr[offsets[block.start]], descriptions.indptr[offsets[block.stop]])
        used = np.bincount(descriptions.indices[cells]) > 0
        numbers = (np.cumsum(used) - 1)[descriptions.indices[cells]]
        table = by_word[np.flatnonzero(used)] @ np.ascontiguousarray(similarities[block].T)
        values[cells] = table[numbers, rows[pairs[cells]] - block.start]
    return list_sums(values * descriptions.data, pairs, descriptions.shape[0])


def scaled_rows(matrix: Sparse, scales: Floats | list[float]) -> Sparse:
    """Each row times its scale, with no stored cell left in a row whose scale is zero."""
    values = (matrix.data * np.repeat(scales, np.diff(matrix.indptr))).astype(np.float32)
    scaled = csr_array((values, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)
    scaled.eliminate_zeros()
    return scaled
