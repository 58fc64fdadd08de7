import numpy as np
import pytest
from scipy.sparse import csr_array

from modeling.arrays import offsets_of
from modeling.tensor.attention import WordPairs
from modeling.tensor.completion import RANKS, THRESHOLD, Completion
from modeling.tensor.terms import scaled_rows
from tests.modeling.literal import algorithm_1

# Labelled mentions, context words and description words.
SHAPES = {
    "few words": (3 * RANKS, RANKS + 5, 3 * RANKS),
    "fewer words than ranks": (3 * RANKS, 4, 6),
    "few labels": (RANKS + 5, 3 * RANKS, 4 * RANKS),
    "fewer labels than ranks": (3, 3 * RANKS, 4 * RANKS),
    "many of each": (3 * RANKS, 4 * RANKS, 5 * RANKS),
}


def factors(rng, labels, context_words, description_words):
    contexts = (rng.random((labels, context_words)) < 0.2).astype(np.float32)
    shape = (labels, description_words)
    return contexts, (rng.normal(size=shape) * (rng.random(shape) < 0.3)).astype(np.float32)


def completed(contexts, profiles):
    completion = Completion.of(csr_array(contexts), csr_array(profiles))
    return completion.cells(np.arange(contexts.shape[1]), np.arange(profiles.shape[1]))


def assert_agrees_with_algorithm_1(contexts, profiles):
    expected, certain = algorithm_1(contexts.T.astype(float) @ profiles)
    assert certain.mean() > 0.9
    assert (expected > THRESHOLD).any()
    np.testing.assert_allclose(completed(contexts, profiles)[certain], expected[certain], atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_completion_is_algorithm_1(shape, seed):
    assert_agrees_with_algorithm_1(*factors(np.random.default_rng(seed), *SHAPES[shape]))


def test_many_labels_of_which_few_left_any_weight():
    contexts, profiles = factors(np.random.default_rng(0), *SHAPES["many of each"])
    profiles[4:] = 0
    assert_agrees_with_algorithm_1(contexts, profiles)


@pytest.mark.parametrize("scale", [1e-9, 1e6])
def test_the_size_of_the_weights_does_not_matter(scale):
    contexts, profiles = factors(np.random.default_rng(0), *SHAPES["few labels"])
    assert_agrees_with_algorithm_1(contexts, profiles * scale)


@pytest.mark.parametrize("labels", [0, 3 * RANKS])
def test_an_empty_matrix_completes_to_the_threshold(labels):
    contexts, profiles = factors(np.random.default_rng(0), labels, 3 * RANKS, 3 * RANKS)
    np.testing.assert_allclose(completed(contexts, 0 * profiles), THRESHOLD)


@pytest.fixture(params=["whole", "shortlisted"])
def summed(request):
    """Word pairs, a completion, and each pair's cells of A*. Each context has two words that A lacks."""
    rng = np.random.default_rng(1)
    labelled, profiles = factors(rng, 8, 12, 15)
    sizes = [3, 0, 1, 4, 2]
    rows = np.repeat(range(len(sizes)), sizes)
    contexts, descriptions = rng.random((len(sizes), 12)) < 0.4, rng.random((len(rows), 15)) < 0.3
    contexts[4] = descriptions[1] = False
    star = np.vstack([algorithm_1(labelled.T.astype(float) @ profiles)[0], np.full((2, 15), THRESHOLD)])
    cells = [
        [star[p, q] for p in [*np.flatnonzero(contexts[row]), 12, 13] for q in np.flatnonzero(described)]
        for row, described in zip(rows, descriptions, strict=True)
    ]
    counts = np.array([len(values) for values in cells], np.float32)
    scales = np.ones_like(counts)
    if request.param == "shortlisted":
        scales = (np.arange(len(rows)) != 5) / np.sqrt(np.maximum(counts, 1))
    words = WordPairs(
        contexts=csr_array(contexts.astype(np.float32)),
        descriptions=scaled_rows(csr_array(descriptions.astype(np.float32)), scales),
        offsets=offsets_of(sizes),
        cells=counts,
        scales=scales,
        labelled_contexts=csr_array(labelled),
    )
    return words, Completion.of(csr_array(labelled), csr_array(profiles)), cells, rows


def test_published_sums_the_completed_matrix_over_a_pairs_cells(summed):
    words, completion, cells, _ = summed
    expected = [scale * sum(values) for scale, values in zip(words.scales, cells, strict=True)]
    np.testing.assert_allclose(words.published_scores(completion), expected, atol=1e-5)


def test_scaled_is_the_mean_above_the_threshold_centred_on_each_mention(summed):
    words, completion, cells, rows = summed
    means = np.array([np.mean(values) - THRESHOLD if values else 0 for values in cells])
    listed = words.scales > 0
    expected = [
        means[pair] - means[(rows == row) & listed].mean() if listed[pair] else 0
        for pair, row in enumerate(rows)
    ]
    assert np.any(expected)
    np.testing.assert_allclose(words.completion_feature(completion), expected, atol=1e-6)
