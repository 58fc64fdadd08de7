"""What every strategy in the registry must do."""

import pytest

from modeling import learning
from modeling.learning import select
from modeling.records import NIL, Label, spans_of
from modeling.selection import STRATEGY_FUNCTIONS
from modeling.settings import Settings
from tests.modeling.sample import corpus_of, document


@pytest.fixture(params=STRATEGY_FUNCTIONS)
def settings(request):
    return Settings(strategy=request.param)


@pytest.fixture(params=["demo", "cold_demo"])
def corpus(request):
    return request.getfixturevalue(request.param)


def picked(*args, **options):
    return [pick.span for pick in select(*args, **options)]


@pytest.mark.parametrize("labelled", [0, 1, 60])
def test_it_picks_exactly_that_many_free_mentions(corpus, demo_labels, settings, labelled):
    pool = list(demo_labels)[:100]
    labels, pending = {span: demo_labels[span] for span in pool[:labelled]}, pool[90:]

    picks = select(corpus, pool, 25, settings, labels=labels, pending=pending)

    spans = {pick.span for pick in picks}
    assert len(picks) == len(spans) == 25
    assert spans <= set(pool[labelled:90])
    assert all(pick.reason.endswith(".") for pick in picks)


@pytest.mark.parametrize("labelled", [0, 60])
def test_the_same_seed_gives_the_same_picks_in_any_order_of_input(demo, demo_labels, settings, labelled):
    pool, labels = list(demo_labels), list(demo_labels.items())[:labelled]
    first = select(demo, pool, 8, settings, labels=dict(labels))
    assert select(demo, pool[::-1], 8, settings, labels=dict(labels[::-1])) == first


def test_a_pool_smaller_than_the_count_is_picked_whole(corpus, demo_labels, settings):
    spans = list(demo_labels)
    labels = {span: demo_labels[span] for span in [spans[0], *spans[10:15]]}
    assert sorted(picked(corpus, spans[:5] * 2, 50, settings, labels=labels)) == sorted(spans[1:5])


def test_nothing_is_picked_when_nothing_is_free_or_wanted(demo, demo_labels, settings):
    pool = list(demo_labels)
    assert select(demo, [], 3, settings, labels={}) == []
    assert select(demo, pool, 3, settings, labels=demo_labels) == []
    assert select(demo, pool, 3, settings, labels={}, pending=pool) == []
    assert select(demo, pool, 0, settings, labels={}) == []


@pytest.mark.parametrize("label", [None, NIL, Label(("paris",))])
@pytest.mark.parametrize(
    ("marked", "candidates"),
    [("We met in [Paris] last spring.", ()), ("[Paris]", None), ("[?]", ())],
    ids=["no candidates", "no context", "neither"],
)
def test_identical_and_bare_mentions_are_still_offered(embeddings, settings, marked, candidates, label):
    documents = [document(f"d{number}", marked, candidates) for number in range(7)]
    spans = spans_of(documents)
    labels = {spans[0]: label} if label else {}
    picks = picked(corpus_of(documents, embeddings), spans, 7, settings, labels=labels)
    assert sorted(picks) == spans[len(labels) :]


def test_a_pool_larger_than_the_sample_is_used_up_in_the_end(cold_demo, demo_labels, settings, monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE_SIZE", 10)
    pool, pending = list(demo_labels)[:48], []
    for _ in range(6):
        pending += picked(cold_demo, pool, 8, settings, labels={}, pending=pending)
    assert sorted(pending) == sorted(pool)


def test_another_seed_draws_other_mentions(cold_demo, demo_labels):
    draws = [Settings(strategy="random", seed=seed) for seed in (0, 1)]
    first, second = (picked(cold_demo, list(demo_labels), 10, draw, labels={}) for draw in draws)
    assert set(first) != set(second)
