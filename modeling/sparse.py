"""Bags of terms as sparse rows, and dot products between chosen pairs of rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import FeatureHasher

from modeling.arrays import Floats, Ints, blocks, gather, offsets_of, owners_of

Sparse = Any  # scipy.sparse.csr_array, which has no type information
HASHED_TERMS = 2**20
PAIRS_PER_BLOCK = 100_000


def hashed(bags: Iterable[Iterable[str]]) -> Sparse:
    """A row of ones for each bag. Hashing gives a word that the KB lacks its column too."""
    rows = [set(bag) for bag in bags]
    if not rows:
        return csr_array((0, HASHED_TERMS), dtype=np.float32)
    hasher = FeatureHasher(HASHED_TERMS, input_type="string", alternate_sign=False, dtype=np.float32)
    return csr_array(hasher.transform(rows).sign())


def indexed(bags: Sequence[Iterable[str]], vocabulary: Mapping[str, int]) -> Sparse:
    """A row of ones for each bag, over the words of the vocabulary."""
    rows = [sorted({vocabulary[word] for word in bag if word in vocabulary}) for bag in bags]
    columns = np.array([column for row in rows for column in row], np.int64)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns, offsets_of(map(len, rows))), shape=(len(rows), len(vocabulary)))


def vocabulary_of(bags: Iterable[Iterable[str]]) -> dict[str, int]:
    return {word: column for column, word in enumerate(sorted({word for bag in bags for word in bag}))}


def inverse_frequencies(rows: Sparse) -> Floats:
    counts = np.bincount(rows.indices, minlength=rows.shape[1])
    return np.log((rows.shape[0] + 2) / (counts + 1)).astype(np.float32)


def weighted(rows: Sparse, weights: Floats, power: int) -> Sparse:
    """Rows times the columns' weights, scaled to sum to one (`power` 1) or to unit length (2)."""
    values = rows.data * weights[rows.indices]
    owners = owners_of(rows.indptr)
    norms = np.bincount(owners, values**power)[owners] ** (1 / power)
    return csr_array(((values / norms).astype(np.float32), rows.indices, rows.indptr), shape=rows.shape)


def sampled(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """`matrix[rows[k], columns[k]]` for each k."""
    return np.asarray(matrix[rows, columns]).ravel() if len(rows) else np.zeros(0, np.float32)


def row_dots(left: Sparse, left_rows: Ints, right: Sparse, right_rows: Ints) -> Floats:
    """`left[left_rows[k]] . right[right_rows[k]]` for each k, at a cost set by the right rows' lengths."""
    dots = np.zeros(len(left_rows), np.float32)
    for block in blocks(len(dots), PAIRS_PER_BLOCK):
        terms, offsets = gather(right.indptr, right_rows[block])
        pairs = owners_of(offsets)
        products = sampled(left, left_rows[block][pairs], right.indices[terms]) * right.data[terms]
        dots[block] = np.bincount(pairs, products, minlength=len(offsets) - 1)
    return dots
