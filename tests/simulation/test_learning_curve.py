import pytest

from modeling.corpus import Corpus
from modeling.records import labels_of
from modeling.settings import STRATEGIES, Settings
from modeling.simulation import learning_curve


@pytest.fixture(scope="module")
def used(halves):
    """Shared by the runs, as it is in one command."""
    return Corpus(halves.kb, halves.pool + halves.test, halves.embeddings)


def curve(halves, corpus, budgets, **settings):
    pool, test = labels_of(halves.pool), labels_of(halves.test)
    return learning_curve(corpus, pool, test, budgets, Settings(**settings))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_same_seed_gives_the_same_curve(halves, used, strategy):
    first = curve(halves, used, [0, 20], strategy=strategy, seed=1)
    curve(halves, used, [10], strategy=strategy, seed=2)
    assert curve(halves, used, [0, 20], strategy=strategy, seed=1) == first


def test_another_seed_gives_another_curve(halves, used):
    first, second = (curve(halves, used, [20], strategy="random", seed=seed) for seed in (1, 2))
    assert first != second


def test_each_budget_is_spent_exactly_until_the_pool_runs_out(halves, used):
    points = curve(halves, used, [1000, 0, 13, 13])
    assert [(p.budget, p.labels) for p in points] == [(0, 0), (13, 13), (1000, len(labels_of(halves.pool)))]
