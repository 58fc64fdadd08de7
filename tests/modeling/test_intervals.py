import numpy as np
import pytest
from scipy.stats import binomtest

from modeling.evaluation.intervals import estimate


def independent(right, n):
    return estimate([number < right for number in range(n)], [str(number) for number in range(n)])


@pytest.mark.parametrize(("right", "n", "low", "high"), [(42, 50, 0.73, 0.92), (170, 200, 0.79, 0.89)])
def test_independent_labels_at_85_percent(right, n, low, high):
    found = independent(right, n)
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.02)


@pytest.mark.parametrize(("right", "n"), [(0, 1), (1, 1), (0, 30), (30, 30), (42, 50), (170, 200)])
def test_independent_labels_give_wilsons_interval(right, n):
    found, wilson = independent(right, n), binomtest(right, n).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=0.003)
    assert 0 <= found.low <= found.accuracy <= found.high <= 1


@pytest.mark.parametrize("per_document", [5, 50])
def test_mistakes_that_share_documents_widen_the_interval(per_document):
    clustered = estimate([n < 40 for n in range(50)], [str(n // per_document) for n in range(50)])
    apart = independent(40, 50)
    assert clustered.high - clustered.low > 1.5 * (apart.high - apart.low)


def test_it_covers_the_truth_when_documents_differ_in_difficulty():
    rng = np.random.default_rng(0)
    clusters = [str(number // 8) for number in range(160)]
    samples = rng.random((400, 160)) < np.repeat(rng.beta(2, 0.5, (400, 20)), 8, axis=1)
    intervals = [estimate(sample.tolist(), clusters) for sample in samples]
    assert 0.92 <= np.mean([found.low <= 0.8 <= found.high for found in intervals]) <= 0.99
