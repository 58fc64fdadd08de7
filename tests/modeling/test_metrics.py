import pytest

from modeling.evaluation.intervals import Estimate
from modeling.evaluation.metrics import METRICS, Outcome, accuracy
from modeling.evaluation.report import Detection, calibration_error, detection, evaluate
from modeling.learning import train
from modeling.records import NIL, NOT_A_MENTION, Candidate, Label, labels_of
from modeling.settings import Settings
from tests.modeling.sample import corpus_of, document

A, BOTH = Label(("a",)), Label(("a", "b"))
SCORED = [
    Outcome("1", A, entity="a", best="a", prior_choice="a"),
    Outcome("2", A, entity=None, best="a", prior_choice="a"),
    Outcome("3", BOTH, entity="b", best="b", prior_choice="a"),
    Outcome("4", A, entity="a", best="a", prior_choice="b"),
    Outcome("5", A, entity="b", best="b", prior_choice="b"),
    Outcome("6", A, entity=None, best=None, prior_choice=None),
    Outcome("7", NIL, entity=None, best="a", prior_choice="a"),
    Outcome("8", NIL, entity="a", best="a", prior_choice="a"),
]
REJECTED = Outcome("9", NOT_A_MENTION, entity=None, best="a", prior_choice="a")


@pytest.mark.parametrize(
    ("metric", "right", "n"), [("overall", 4, 8), ("in_kb", 4, 6), ("sha", 1, 3), ("top", 3, 3)]
)
def test_accuracy_on_a_worked_example(metric, right, n):
    estimate = accuracy([*SCORED, REJECTED], metric)
    assert (estimate.n, estimate.accuracy) == (n, right / n)


@pytest.mark.parametrize("metric", METRICS)
def test_nothing_to_score_gives_no_figure(metric):
    assert accuracy([REJECTED], metric) == Estimate(0, None, None, None)


def test_precision_and_recall_on_a_worked_example():
    assert detection(SCORED, in_kb=False) == Detection(precision=1 / 3, recall=1 / 2, f1=2 / 5)
    assert detection(SCORED, in_kb=True) == Detection(precision=3 / 5, recall=3 / 6, f1=6 / 11)
    assert detection(SCORED[:1], in_kb=False) == Detection(None, None, None)


def test_calibration_error_weighs_each_bins_gap_by_its_size():
    error = calibration_error([1.0, 0.95, 0.9, 0.25], [True, True, False, True])
    assert error == pytest.approx(3 / 4 * (0.95 - 2 / 3) + 1 / 4 * 0.75)
    assert calibration_error([], []) is None


def test_a_report_counts_a_candidate_miss_as_wrong_and_splits_by_strings_seen():
    given = (Candidate("paris", 1.0),)
    old = document("old", "[Paris|paris]", given)
    new = document("new", "[PARIS|paris], [Lutetia|paris], [Zurich|zurich], [Oz|] and [the|]", given)
    corpus = corpus_of([old, new])
    labels = labels_of([new]) | {new.spans[-1]: NOT_A_MENTION}

    report = evaluate(train(corpus, labels_of([old]), Settings()), corpus, labels)

    figures = [report.in_kb, report.candidate_recall, report.seen, report.unseen, report.top, report.sha]
    assert [(f.n, f.accuracy) for f in figures] == [(3, 2 / 3), (3, 2 / 3), (1, 1), (2, 0.5), (2, 1), (1, 0)]
    assert report.overall.n == 4
