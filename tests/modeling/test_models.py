"""What every model in the registry must do, with every kind of completion."""

from dataclasses import replace
from itertools import product

import pytest

from modeling.corpus import Corpus
from modeling.errors import InputError
from modeling.kb import KnowledgeBase
from modeling.learning import train
from modeling.linker import FINE_TUNED_CLASSES, QUICK_CLASSES, Linker
from modeling.records import NIL, NOT_A_MENTION, Candidate, Label, labels_of, spans_of
from modeling.settings import COMPLETIONS, Settings
from tests.modeling.sample import ENTITIES, LABELLED, candidate_ids, corpus_of, document
from tests.refined.sample import tiny_encoder

MERCURIES = (Candidate("planet"), Candidate("metal"))
BARE = [document(f"bare{number}", "[?]", candidates=()) for number in range(24)]
NICKNAMED = [
    document(f"nick{number}", f"They sold the [Zorblat] {when}.", MERCURIES)
    for number, when in enumerate(["in March", "at noon", "on Friday", "in haste", "at auction", "in May"])
]
EVERYTHING = LABELLED + BARE + NICKNAMED
LABEL_SETS = {
    "none": {},
    "one": labels_of(LABELLED[:1]),
    "five": labels_of(LABELLED[:3] + LABELLED[-1:]),
    "several": labels_of(LABELLED),
    "only NIL": dict.fromkeys(spans_of(EVERYTHING), NIL),
    "only not a mention": dict.fromkeys(spans_of(LABELLED), NOT_A_MENTION),
    "two entities": labels_of(LABELLED[-1:]),
    "one with no candidates or context": {BARE[0].spans[0]: Label(("paris",))},
    "many with no candidates or context": dict.fromkeys(spans_of(BARE), Label(("paris",))),
    "many NIL with no candidates": dict.fromkeys(spans_of(BARE), NIL),
}


VARIANTS = [
    *product(QUICK_CLASSES, COMPLETIONS),
    *(pytest.param((model, COMPLETIONS[0]), marks=pytest.mark.slow) for model in FINE_TUNED_CLASSES),
]


@pytest.fixture(scope="module", params=VARIANTS, ids="/".join)
def settings(request, tmp_path_factory):
    settings = Settings(model=request.param[0], completion=request.param[1], device="cpu")
    if settings.fine_tuned:
        return replace(settings, encoder=tiny_encoder(tmp_path_factory.mktemp("tiny")))
    return settings


@pytest.fixture(scope="module")
def corpus(embeddings):
    return corpus_of(EVERYTHING, embeddings)


@pytest.fixture(scope="module")
def many(demo_labels):
    return dict(list(demo_labels.items())[:45])


@pytest.fixture(scope="module")
def linker(demo, many, settings):
    return train(demo, many, settings)


def assert_valid(predictions, spans, kb):
    assert len(predictions) == len(spans)
    for prediction in predictions:
        ids = candidate_ids(prediction)
        probabilities = [candidate.probability for candidate in prediction.candidates]
        assert len(set(ids)) == len(ids)
        assert all(c.name == kb.entities[kb.position(c.id)].name for c in prediction.candidates)
        assert probabilities == sorted(probabilities, reverse=True)
        assert all(0 <= share <= 1 for share in [*probabilities, prediction.confidence])
        if prediction.entity is None:
            assert all(prediction.confidence >= share for share in probabilities)
            probabilities.append(prediction.confidence)
        else:
            assert (prediction.entity, prediction.confidence) == (ids[0], probabilities[0])
        assert sum(probabilities) <= 1 + 1e-5


@pytest.mark.parametrize("labels", LABEL_SETS)
def test_any_labels_give_valid_predictions_that_survive_storage(corpus, settings, labels):
    linker, spans = train(corpus, LABEL_SETS[labels], settings), spans_of(EVERYTHING)
    predictions = linker.predict(corpus, spans)
    assert linker.labels == len(LABEL_SETS[labels])
    assert_valid(predictions, spans, corpus.kb)
    assert Linker.from_bytes(linker.to_bytes(), corpus.kb).predict(corpus, spans) == predictions


def test_many_labels_give_valid_predictions_that_survive_storage(demo, demo_labels, linker):
    spans = list(demo_labels)[50:80]
    predictions = linker.predict(demo, spans)
    assert_valid(predictions, spans, demo.kb)
    assert Linker.from_bytes(linker.to_bytes(), demo.kb).predict(demo, spans) == predictions


def test_the_same_labels_and_seed_give_the_same_linker(demo, many, settings, linker):
    assert train(demo, dict(reversed(many.items())), settings).to_bytes() == linker.to_bytes()


def test_a_prediction_does_not_depend_on_what_else_is_predicted(demo, demo_labels, linker):
    spans = list(demo_labels)[70:90]
    together, (alone,) = linker.predict(demo, spans)[7], linker.predict(demo, spans[7:8])
    assert alone.entity == together.entity
    assert alone.confidence == pytest.approx(together.confidence, abs=1e-4)
    assert linker.predict(demo, []) == []


@pytest.mark.parametrize("labelled", [0, 30])
def test_a_cold_corpus_can_be_trained_on_and_ranked(cold_demo, demo_labels, settings, labelled):
    spans = list(demo_labels)[:40]
    linker = train(cold_demo, {span: demo_labels[span] for span in spans[:labelled]}, settings)
    assert_valid(linker.predict(cold_demo, spans), spans, cold_demo.kb)


def test_a_mention_without_candidates_is_not_in_the_kb(corpus, settings):
    (prediction,) = train(corpus, {}, settings).predict(corpus, BARE[0].spans)
    assert (prediction.entity, prediction.candidates) == (None, ())


@pytest.mark.parametrize("meant", ["planet", "metal"])
def test_it_learns_a_nickname_that_it_could_not_know(corpus, settings, meant):
    labels = dict.fromkeys(spans_of(NICKNAMED[:-1]), Label((meant,)))
    linker = train(corpus, labels, replace(settings, encoder=""))
    assert linker.predict(corpus, NICKNAMED[-1].spans)[0].entity == meant


def test_a_stored_linker_does_not_depend_on_the_order_of_the_kb(corpus, embeddings, settings):
    linker, spans = train(corpus, labels_of(LABELLED), settings), spans_of(LABELLED)
    reordered = Corpus(KnowledgeBase(ENTITIES[::-1]), LABELLED, embeddings)
    restored = Linker.from_bytes(linker.to_bytes(), reordered.kb)
    expected = [prediction.confidence for prediction in linker.predict(corpus, spans)]
    assert [p.confidence for p in restored.predict(reordered, spans)] == pytest.approx(expected, abs=1e-3)


def test_a_label_outside_the_kb_is_named(corpus, settings):
    with pytest.raises(InputError, match="'atlantis' is not in the knowledge base"):
        train(corpus, {BARE[0].spans[0]: Label(("atlantis",))}, settings)
