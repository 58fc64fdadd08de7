from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from modeling.arrays import offsets_of
from modeling.tensor.likelihood import Likelihood
from tests.modeling.literal import softmax

# The mentions' candidates. One has none, one has two right answers, and the last is held out.
SIZES = [3, 2, 0, 4, 1, 3, 3]
TARGETS = np.array([0, 1, 0, 1, 0, 0.5, 0, 0.5, 0, 1, 0, 0, 1, 0, 0, 0])
ROWS = np.repeat(range(len(SIZES)), SIZES)


@pytest.fixture(params=range(3))
def problem(request):
    """A likelihood, and for each of A, W and Z the vectors of the mentions and of the candidates."""
    rng = np.random.default_rng(request.param)
    mentions, pairs = len(SIZES), len(ROWS)
    entity_vectors = rng.normal(size=(pairs, 3))
    sides = [
        (rng.integers(0, 2, (mentions, 5)), rng.integers(0, 2, (pairs, 4))),
        (rng.normal(size=(mentions, 3)), entity_vectors),
        (rng.normal(size=(mentions, 3)), entity_vectors),
    ]
    gram = sum((x[ROWS] @ x[ROWS].T) * (y @ y.T) for x, y in sides)
    likelihood = Likelihood(
        offsets=offsets_of(SIZES),
        targets=TARGETS,
        start=rng.normal(size=pairs),
        features=rng.normal(size=(pairs, 2)),
        variances=np.array([0.3, 4.0]),
        kernel=lambda coefficients: gram @ coefficients,
    )
    return likelihood, sides


def numerical_gradient(function, point):
    return [(function(point + step) - function(point - step)) / 2e-6 for step in 1e-6 * np.eye(len(point))]


def test_gradients_agree_with_numerical_ones(problem):
    likelihood, _ = problem
    rng = np.random.default_rng(9)
    weights, coefficients = rng.normal(size=2), 0.05 * rng.normal(size=len(ROWS))
    scores = likelihood.start + likelihood.features @ weights + likelihood.kernel(coefficients)

    for_weights, for_matrices = likelihood.gradients(weights, coefficients, scores)

    by_weights = numerical_gradient(lambda point: likelihood.loss(point, coefficients), weights)
    by_coefficients = numerical_gradient(lambda point: likelihood.loss(weights, point), coefficients)
    np.testing.assert_allclose(for_weights, by_weights, atol=1e-5)
    np.testing.assert_allclose(likelihood.kernel(for_matrices), by_coefficients, atol=1e-5)


def test_it_finds_the_optimum_that_scipy_finds_over_explicit_matrices(problem):
    likelihood, sides = problem

    def scores(point):
        total = likelihood.start + likelihood.features @ point[:2]
        for (x, y), cells in zip(sides, np.split(point[2:], [20, 29]), strict=True):
            total = total + np.einsum("ki,ij,kj->k", x[ROWS], cells.reshape(x.shape[1], y.shape[1]), y)
        return total

    def loss(point):
        scored = scores(point)
        fit = sum(TARGETS[row == ROWS] @ np.log(softmax(scored[row == ROWS])) for row in set(ROWS))
        return -fit + sum(point[:2] ** 2 / likelihood.variances) / 2 + sum(point[2:] ** 2) / 2

    expected = minimize(loss, np.zeros(2 + 20 + 9 + 9), method="BFGS")
    fit = likelihood.minimise(tolerance=1e-12)

    assert likelihood.loss(fit.weights, fit.coefficients) == pytest.approx(expected.fun, abs=1e-6)
    np.testing.assert_allclose(fit.weights, expected.x[:2], atol=1e-3)
    np.testing.assert_allclose(fit.scores, scores(expected.x), atol=2e-3)


def test_a_held_out_mention_gets_no_coefficients(problem):
    fit = problem[0].minimise()
    assert fit.coefficients[:3].all()
    assert not fit.coefficients[-3:].any()


def test_with_no_targets_the_starting_scores_stand(problem):
    likelihood = replace(problem[0], targets=0 * TARGETS)
    np.testing.assert_array_equal(likelihood.minimise().scores, likelihood.start)


def test_a_start_that_is_sure_and_wrong_is_overcome(problem):
    likelihood = replace(problem[0], start=-40 * TARGETS, kernel=lambda coefficients: 100 * coefficients)
    assert likelihood.minimise().scores[:3].argmax() == 1
