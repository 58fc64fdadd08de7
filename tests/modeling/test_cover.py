from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from modeling.learning import select
from modeling.selection import STRATEGY_FUNCTIONS, cover
from modeling.selection.cover import greedy_cover
from modeling.selection.pool import Pool
from modeling.settings import Settings
from tests.modeling.literal import plain_greedy


def matrices(*rows):
    return [csr_array(np.array(side, np.float32)) for side in rows]


@pytest.mark.parametrize("taken", [0, 4])
@pytest.mark.parametrize("rarest", [1, 2, 4])
@pytest.mark.parametrize("seed", range(5))
def test_lazy_greedy_makes_the_picks_of_plain_greedy(seed, rarest, taken, monkeypatch):
    monkeypatch.setattr(cover, "COUNTS_PER_BLOCK", 50)
    rng = np.random.default_rng(seed)
    left, right = rng.random((40, 12)) < 0.25, rng.random((40, 14)) < 0.25
    sets = [set(product(np.flatnonzero(a), np.flatnonzero(b))) for a, b in zip(left, right, strict=True)]
    expected = plain_greedy(sets, 40 - taken, taken, rarest)

    picks = greedy_cover(*matrices(left, right), 40 - taken, taken, rarest)

    assert len(expected) > 3
    assert picks[: len(expected)] == expected
    assert sorted(row for row, _ in picks) == list(range(taken, 40))


def test_covering_starts_afresh_once_everything_is_covered():
    left, right = matrices([[1]] * 4, [[1, 1, 1], [1, 0, 0], [0, 1, 1], [0, 1, 0]])
    assert greedy_cover(left, right, 3, taken=1, rarest=1) == [(2, 2), (1, 1), (3, 1)]


def test_rows_come_in_order_when_no_pair_is_frequent_enough():
    assert greedy_cover(*matrices(np.eye(4), np.eye(4)), 2, taken=1, rarest=2) == [(1, 0), (2, 0)]


@pytest.mark.parametrize("strategy", ["cross-product", "candidates"])
def test_a_mention_covers_what_the_paper_says(strategy, cold_demo, demo_labels):
    spans = list(demo_labels)[:30]
    examples, described = cold_demo.examples(spans), cold_demo.kb.description_words
    sets = [set(found.tolist()) for found in np.split(examples.pairs.entities, examples.pairs.offsets[1:-1])]
    if strategy == "cross-product":
        sets = [
            set(product(context, described[sorted(entities)].indices.tolist()))
            for context, entities in zip(examples.views.context_words, sets, strict=True)
        ]
    expected = plain_greedy(sets, 4, 2, cover.RAREST_PAIR if strategy == "cross-product" else 1)

    pool = Pool(cold_demo, spans, labelled=2, taken=2, seed=0, linker=None)
    picks = STRATEGY_FUNCTIONS[strategy](pool, len(expected))

    assert expected
    assert [pick.span for pick in picks] == [spans[row] for row, _ in expected]


def test_picking_in_two_rounds_is_the_same_as_picking_in_one(cold_demo, demo_labels):
    pool, settings = list(demo_labels), Settings(strategy="cross-product")
    together = select(cold_demo, pool, 4, settings, labels={})
    labels = {together[0].span: demo_labels[together[0].span]}
    assert select(cold_demo, pool, 2, settings, labels=labels, pending=[together[1].span]) == together[2:]
