"""Array types, and the few operations on ragged lists that NumPy lacks.

A ragged list is one flat array with `offsets`: list `i` is `flat[offsets[i]:offsets[i + 1]]`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Each row scaled to length one; a zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def offsets_of(lengths: Ints | Iterable[int]) -> Ints:
    counts = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def owners_of(offsets: Ints) -> Ints:
    """For each flat position, the list that it belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def gather(offsets: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the chosen lists, one after another, and their new offsets."""
    lengths = offsets[lists + 1] - offsets[lists]
    chosen = offsets_of(lengths)
    return np.arange(chosen[-1]) + np.repeat(offsets[lists] - chosen[:-1], lengths), chosen


def list_sums(values: Floats | Bools, owners: Ints, lists: int = 0) -> Floats:
    """Floats even when there is nothing to add up, where `np.bincount` gives integers."""
    return np.bincount(owners, values, lists).astype(np.float64, copy=False)


def list_max(values: Floats, offsets: Ints, empty: float = 0.0) -> Floats:
    filled = np.diff(offsets) > 0
    result = np.full((len(filled), *values.shape[1:]), empty, values.dtype)
    result[filled] = np.maximum.reduceat(values, offsets[:-1][filled])
    return result


def list_softmax(scores: Floats, offsets: Ints) -> Floats:
    owners = owners_of(offsets)
    weights = np.exp(scores - list_max(scores, offsets)[owners])
    return weights / np.bincount(owners, weights)[owners]


def list_ranks(scores: Floats, offsets: Ints) -> Ints:
    """Each value's place in its own list, from 0 for the highest. Ties keep their order."""
    owners = owners_of(offsets)
    ranks = np.empty(len(scores), np.int64)
    ranks[np.lexsort((-scores, owners))] = np.arange(len(scores)) - offsets[owners]
    return ranks


def best_columns(scores: Floats, count: int) -> Ints:
    """The `count` highest columns of each row, in no order."""
    if count >= scores.shape[1]:
        return np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def blocks(total: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, total)) for start in range(0, total, max(size, 1))]
