"""Ragged and sparse operations against loops and dense matrices."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from modeling import arrays, sparse
from modeling.features import comparison
from modeling.tensor import terms
from tests.modeling.literal import softmax


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def ragged(rng):
    """Lists with ties, and empty ones at both ends; then the same as a flat array and offsets."""
    lists = [rng.integers(-2, 3, size).astype(float).tolist() for size in [0, *rng.integers(0, 6, 8), 0]]
    return lists, np.concatenate(lists), arrays.offsets_of(map(len, lists))


def holey(rng, *shape):
    matrix = (rng.random(shape) * (rng.random(shape) < 0.4)).astype(np.float32)
    matrix[0] = 0
    return matrix


def test_owners_name_each_values_list(ragged):
    lists, _, offsets = ragged
    assert arrays.owners_of(offsets).tolist() == [row for row, values in enumerate(lists) for _ in values]


def test_gather_takes_lists_in_any_order_with_repeats(ragged, rng):
    lists, flat, offsets = ragged
    chosen = rng.integers(0, len(lists), 12)
    positions, new = arrays.gather(offsets, chosen)
    assert [part.tolist() for part in np.split(flat[positions], new[1:-1])] == [lists[row] for row in chosen]


def test_list_max(ragged):
    lists, flat, offsets = ragged
    assert arrays.list_max(flat, offsets, empty=-9).tolist() == [max(values, default=-9) for values in lists]


def test_list_softmax_survives_huge_scores(ragged):
    lists, flat, offsets = ragged
    expected = np.concatenate([softmax(values) for values in lists if values])
    np.testing.assert_allclose(arrays.list_softmax(flat + 1e5, offsets), expected)


def test_list_ranks_keep_ties_in_order(ragged):
    lists, flat, offsets = ragged
    expected = [
        sum(other > value for other in values) + values[:place].count(value)
        for values in lists
        for place, value in enumerate(values)
    ]
    assert arrays.list_ranks(flat, offsets).tolist() == expected


@pytest.mark.parametrize("count", [1, 3, 6, 9])
def test_best_columns(rng, count):
    scores = rng.random((4, 6))
    assert (np.sort(arrays.best_columns(scores, count)) == np.sort(np.argsort(-scores)[:, :count])).all()


def test_unit_leaves_a_zero_row_alone():
    np.testing.assert_allclose(arrays.unit(np.array([[3.0, 4.0], [0, 0]])), [[0.6, 0.8], [0, 0]])


def test_blocks_tile_the_range():
    assert arrays.blocks(5, 2) == [slice(0, 2), slice(2, 4), slice(4, 5)]
    assert arrays.blocks(0, 2) == []


def test_bags_count_each_word_once():
    bags = [["b", "a", "b"], [], ["c", "b"]]
    assert sparse.indexed(bags, sparse.vocabulary_of(bags[:1])).toarray().tolist() == [[1, 1], [0, 0], [0, 1]]
    hashed = sparse.hashed(bags)
    assert (hashed @ hashed.T).toarray().tolist() == [[2, 0, 1], [0, 0, 0], [1, 0, 2]]


@pytest.mark.parametrize("power", [1, 2])
def test_weighted_rows_have_norm_one(rng, power):
    matrix, weights = holey(rng, 6, 8), rng.random(8) + 0.1
    expected = [row / (np.linalg.norm(row, power) or 1) for row in matrix * weights]
    np.testing.assert_allclose(
        sparse.weighted(csr_array(matrix), weights, power).toarray(), expected, rtol=1e-5
    )


def test_dots_of_chosen_rows_across_blocks(rng, monkeypatch):
    monkeypatch.setattr(sparse, "PAIRS_PER_BLOCK", 7)
    monkeypatch.setattr(comparison, "PAIRS_PER_BLOCK", 7)
    left, right = holey(rng, 5, 9), holey(rng, 6, 9)
    rows, columns = rng.integers(0, 5, 30), rng.integers(0, 6, 30)
    expected = [left[row] @ right[column] for row, column in zip(rows, columns, strict=True)]
    np.testing.assert_allclose(
        sparse.row_dots(csr_array(left), rows, csr_array(right), columns), expected, 1e-5
    )
    np.testing.assert_allclose(comparison.pair_dots([left], rows, right, columns)[0], expected, 1e-5)


def test_word_scores_across_blocks(rng, ragged, monkeypatch):
    monkeypatch.setattr(terms, "MENTIONS_PER_BLOCK", 3)
    lists, flat, offsets = ragged
    labelled, profiles = holey(rng, 4, 7), holey(rng, 4, 9)
    contexts, descriptions = holey(rng, len(lists), 7), holey(rng, len(flat), 9)
    attention = labelled.T @ profiles
    expected = [
        contexts[row] @ attention @ descriptions[k] for k, row in enumerate(arrays.owners_of(offsets))
    ]
    scores = terms.word_scores(contexts @ labelled.T, csr_array(profiles), csr_array(descriptions), offsets)
    np.testing.assert_allclose(scores, expected, 1e-5)
