import numpy as np
import pytest

from modeling.insight.advice import verdict
from modeling.insight.forecast import checkpoints, forecast

LABELS = [0, 25, 50, 100, 200]


def error_at(labels, start, slope):
    return start * (1 + np.asarray(labels) / 30) ** -slope


def scored(mentions, start=0.4, slope=0.25, seed=0, labels=LABELS):
    """Each mention has a fixed difficulty, so the points' errors are correlated as real ones are."""
    difficulty = np.random.default_rng(seed).random(mentions)
    return labels, difficulty > error_at(labels, start, slope)[:, None], list(map(str, range(mentions)))


def width(draws):
    return np.ptp(np.quantile(draws, [0.025, 0.975]))


@pytest.mark.parametrize(
    ("labels", "chosen"),
    [
        (range(0, 101, 5), [0, 10, 25, 50, 100]),
        ([0, 500, 505], [0, 505]),
        ([0, 0], [0]),
        ([0, 40, 39], [0, 39]),
    ],
)
def test_the_newest_version_is_fitted_and_then_one_for_each_halving(labels, chosen):
    assert [labels[position] for position in checkpoints(labels)] == chosen


@pytest.mark.parametrize(
    "too_little", [scored(19), scored(500, labels=[0, 10, 39]), scored(500, labels=[90])]
)
def test_it_is_too_early_with_few_scored_mentions_labels_or_points(too_little):
    assert forecast(*too_little) is None
    assert verdict(None, 0.5) == "too_early"


def test_a_large_test_set_finds_the_curve_and_the_labels_that_a_goal_takes():
    curves = forecast(*scored(5000))
    goal = 1 - error_at(400, 0.4, 0.25)
    assert np.median(curves.accuracies([200])) == pytest.approx(goal, abs=0.015)
    assert 100 < np.median(curves.labels_to_reach(goal)) < 400
    assert np.isinf(curves.labels_to_reach(0.999)).all()
    assert not curves.labels_to_reach(0.5).any()


def test_intervals_from_small_audits_hold_the_truth():
    truth, held = 1 - error_at(400, 0.4, 0.25), 0
    for seed in range(100):
        low, high = np.quantile(forecast(*scored(40, seed=seed)).accuracies([200]), [0.025, 0.975])
        held += low <= truth <= high
    assert held >= 90


def test_scoring_the_same_mentions_again_is_not_more_evidence():
    labels, right, clusters = scored(50, slope=0)
    few, many = (forecast(labels[::step], right[::step], clusters).errors for step in (4, 1))
    assert width(many) == pytest.approx(width(few), rel=0.15)


def test_mentions_that_repeat_within_documents_widen_the_forecast():
    labels, right, clusters = scored(40)
    repeated = np.repeat(right, 10, axis=1)
    clustered = forecast(labels, repeated, np.repeat(clusters, 10).tolist())
    independent = forecast(labels, repeated, list(map(str, range(400))))
    assert width(clustered.errors) > 2 * width(independent.errors)


@pytest.mark.parametrize(
    ("sample", "goal", "expected"),
    [
        (scored(3000, start=0.7, slope=0.4), 0.9, "continue"),
        (scored(3000, start=0.15, slope=0), 0.9, "levelling_off"),
        (scored(3000), 0.7, "reached"),
        (scored(25, start=0.3), 0.8, "unclear"),
    ],
)
def test_the_advice_follows_the_evidence(sample, goal, expected):
    assert verdict(forecast(*sample), goal) == expected


@pytest.mark.parametrize("right", [True, False])
def test_a_sample_that_is_all_right_or_all_wrong_is_not_taken_for_certainty(right):
    accuracies = forecast(LABELS, np.full((5, 20), right), list(map(str, range(20)))).accuracies([0])
    assert np.isfinite(accuracies).all() and width(accuracies) > 0.05
