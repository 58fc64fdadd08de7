"""What the default model makes of its labels."""

from modeling.evaluation.report import evaluate
from modeling.learning import train
from modeling.records import Candidate, labels_of
from modeling.settings import Settings
from modeling.tensor.tuning import FEWEST_LABELS, FOLDS, folds_of
from tests.modeling.sample import candidate_ids, corpus_of, document


def test_with_no_labels_the_context_decides_between_namesakes(embeddings):
    documents = [
        document("sky", "[Mercury] is the smallest planet and orbits closest to the sun."),
        document("lab", "[Mercury] is a toxic liquid metal that leaks from old thermometers."),
    ]
    corpus = corpus_of(documents, embeddings)
    predictions = train(corpus, {}, Settings()).predict(corpus, [d.spans[0] for d in documents])
    assert [prediction.entity for prediction in predictions] == ["planet", "metal"]


def test_a_lone_candidate_in_the_wrong_context_loses_to_not_in_the_kb(embeddings):
    marked = [
        "[Paris|] Hilton wore a pink dress to the party.",
        "The heiress [Paris|] Hilton launched a perfume.",
        "[Paris|] Hilton starred in a reality show.",
        "Photographers followed [Paris|] Hilton to the club.",
        "The train from Lyon reaches [Paris|paris] at noon.",
        "[Paris|paris] is the capital of France.",
        "The Seine flooded the streets of [Paris|paris].",
        "The French government sits in [Paris|paris].",
        "[Paris] Hilton sang at a celebrity party.",
        "We flew to [Paris], the capital, to tour France.",
    ]
    documents = [document(f"d{n}", text, (Candidate("paris"),)) for n, text in enumerate(marked)]
    corpus = corpus_of(documents, embeddings)
    linker = train(corpus, labels_of(documents), Settings())

    person, city = linker.predict(corpus, [d.spans[0] for d in documents[-2:]])

    assert (person.entity, candidate_ids(person)) == (None, ["paris"])
    assert city.entity == "paris"


def test_labels_are_mostly_reproduced(demo, demo_labels):
    labels = dict(list(demo_labels.items())[:60])
    before, after = (evaluate(train(demo, known, Settings()), demo, labels) for known in ({}, labels))
    assert after.overall.accuracy > max(before.overall.accuracy, 0.8)


def test_cross_validation_is_repeated_only_once_the_labels_have_doubled(cold_demo, demo_labels):
    linker, tuned_at = None, []
    for count in FEWEST_LABELS - 1, FEWEST_LABELS, 2 * FEWEST_LABELS - 1, 2 * FEWEST_LABELS:
        linker = train(cold_demo, dict(list(demo_labels.items())[:count]), Settings(), previous=linker)
        tuned_at.append(linker.model.tuning.labels)
    assert tuned_at == [0, FEWEST_LABELS, FEWEST_LABELS, 2 * FEWEST_LABELS]


def test_folds_keep_a_document_together():
    groups = [f"d{number % 9}" for number in range(40)]
    folds = folds_of(groups, seed=0)
    assert len(set(zip(groups, folds, strict=True))) == 9
    assert set(folds) == set(range(FOLDS))
