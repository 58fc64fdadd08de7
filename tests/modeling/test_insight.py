"""Thresholds, kinds of error, held-out predictions and comparisons."""

import pytest

from modeling import learning
from modeling.errors import InputError
from modeling.evaluation.metrics import Outcome
from modeling.insight.comparison import split_pool
from modeling.insight.errors import error_kind
from modeling.insight.held_out import held_out_folds
from modeling.insight.thresholds import Judged, suggest, tradeoffs
from modeling.records import NIL, Label, labels_of
from modeling.settings import Settings
from tests.modeling.sample import corpus_of, document


def answers(*groups):
    """Each group is a confidence, and how many right and wrong answers have it."""
    marks = [
        (confidence, mark) for confidence, right, wrong in groups for mark in [True] * right + [False] * wrong
    ]
    return tradeoffs([Judged(str(number), *mark) for number, mark in enumerate(marks)])


def test_a_threshold_trades_coverage_for_accuracy():
    found = {t.threshold: t for t in answers((0.9, 29, 1), (0.4, 5, 5))}
    assert (found[0].coverage.accuracy, found[0].accuracy.accuracy) == (1, 34 / 40)
    assert (found[0.9].coverage.accuracy, found[0.9].accuracy.accuracy) == (0.75, 29 / 30)
    assert (found[0.95].coverage.accuracy, found[0.95].accuracy.n) == (0, 0)


def test_the_suggestion_is_the_lowest_threshold_that_meets_the_target_on_enough_answers():
    held_out = answers((0.99, 10, 0), (0.8, 19, 1), (0.42, 5, 5))
    assert [suggest(held_out, target).threshold for target in (0.8, 0.95)] == [0, 0.45]
    assert suggest(held_out, 0.99) is None


@pytest.mark.parametrize(
    ("label", "answer", "kind"),
    [
        (Label(("rare",)), "rare", None),
        (Label(("unlisted", "rare")), "rare", None),
        (NIL, None, None),
        (Label(("unlisted",)), "famous", "not_a_candidate"),
        (Label(("unlisted",)), None, "not_a_candidate"),
        (Label(("rare",)), "famous", "overshadowed"),
        (Label(("rare",)), None, "wrong_nil"),
        (NIL, "famous", "wrong_nil"),
        (Label(("famous",)), "rare", "other"),
    ],
)
def test_each_error_has_one_kind(label, answer, kind):
    assert error_kind(Outcome("d", label, answer, answer, "famous"), ["famous", "rare"]) == kind


def mercuries(count):
    texts = [
        "The probe {} orbited the planet [Mercury|planet].",
        "Toxic liquid [mercury|metal] spilt in lab {}.",
    ]
    return [document(f"d{number}", texts[number % 2].format(number)) for number in range(count)]


def test_only_a_wrong_label_is_suspect_and_no_fold_trains_on_its_own_documents(embeddings, monkeypatch):
    documents = [*mercuries(40), document("slip", "The probe 99 orbited the planet [Mercury|metal].")]
    corpus, labels, trained_on = corpus_of(documents, embeddings), labels_of(documents), []

    def train(corpus, labels, *rest):
        trained_on.append({span.document for span in labels})
        return learning.train(corpus, labels, *rest)

    monkeypatch.setattr("modeling.insight.held_out.train", train)
    folds = list(held_out_folds(corpus, labels, learning.train(corpus, labels, Settings())))

    assert sorted(found.span for fold in folds for found in fold) == sorted(labels)
    assert not any(
        found.span.document in seen for fold, seen in zip(folds, trained_on, strict=True) for found in fold
    )
    assert [found.span.document for fold in folds for found in fold if found.suspect] == ["slip"]


def test_a_comparison_is_scored_on_documents_that_no_strategy_can_ask_about(embeddings):
    documents = mercuries(20)
    trial = split_pool(documents, labels_of(documents), seed=0)
    assert (len(trial.pool), len(trial.scored)) == (15, 5)
    assert not {span.document for span in trial.pool} & {span.document for span, _, _ in trial.scored}

    curve = trial.curve(corpus_of(documents, embeddings), 200, Settings(strategy="random"))
    assert [(labels, score.n) for labels, score in curve] == [(0, 5), (10, 5), (15, 5)]
    with pytest.raises(InputError, match="too small"):
        split_pool(documents[:1], labels_of(documents), seed=0)
