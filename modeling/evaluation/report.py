"""Every figure that `evaluate` and `simulate` report for one linker."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from modeling.corpus import Corpus
from modeling.evaluation.intervals import Estimate, estimate
from modeling.evaluation.metrics import Outcome, accuracy
from modeling.linker import Linker
from modeling.progress import Progress, silent
from modeling.records import Labels
from modeling.text import fold

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Detection:
    """Precision, recall and F1; each is None where nothing was there to count."""

    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Report:
    overall: Estimate
    in_kb: Estimate
    sha: Estimate
    top: Estimate
    seen: Estimate
    unseen: Estimate
    candidate_recall: Estimate
    nil: Detection
    in_kb_micro: Detection
    calibration_error: float | None


def evaluate(linker: Linker, corpus: Corpus, labels: Labels, progress: Progress = silent) -> Report:
    spans = [span for span, label in labels.items() if not label.rejected]
    predictions = linker.predict(corpus, spans, progress)
    outcomes = [
        Outcome.of(span.document, labels[span], p, prior)
        for span, p, prior in zip(spans, predictions, corpus.prior_choices(spans), strict=True)
    ]
    trained_on = linker.model.labelled_strings
    seen = [fold(corpus.surface(span)) in trained_on for span in spans]
    listed = [
        (any(candidate.id in outcome.label.entities for candidate in p.candidates), outcome.cluster)
        for outcome, p in zip(outcomes, predictions, strict=True)
        if outcome.in_kb
    ]
    return Report(
        overall=accuracy(outcomes, "overall"),
        in_kb=accuracy(outcomes, "in_kb"),
        sha=accuracy(outcomes, "sha"),
        top=accuracy(outcomes, "top"),
        seen=accuracy([o for o, known in zip(outcomes, seen, strict=True) if known], "in_kb"),
        unseen=accuracy([o for o, known in zip(outcomes, seen, strict=True) if not known], "in_kb"),
        candidate_recall=estimate([found for found, _ in listed], [cluster for _, cluster in listed]),
        nil=detection(outcomes, in_kb=False),
        in_kb_micro=detection(outcomes, in_kb=True),
        calibration_error=calibration_error(
            [p.confidence for p in predictions], [outcome.answered_right for outcome in outcomes]
        ),
    )


def detection(outcomes: Collection[Outcome], *, in_kb: bool) -> Detection:
    """How well the linker finds the mentions that name an entity, or those that name none."""
    answered = sum((outcome.entity is not None) == in_kb for outcome in outcomes)
    labelled = sum(outcome.in_kb == in_kb for outcome in outcomes)
    right = sum(outcome.in_kb == in_kb and outcome.answered_right for outcome in outcomes)
    return Detection(
        precision=right / answered if answered else None,
        recall=right / labelled if labelled else None,
        f1=2 * right / (answered + labelled) if answered + labelled else None,
    )


def calibration_error(confidences: Sequence[float], correct: Sequence[bool]) -> float | None:
    """The mean gap between confidence and accuracy over equal-width bins, weighted by their sizes."""
    if not confidences:
        return None
    bins = np.minimum((np.array(confidences) * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, np.array(confidences) - np.array(correct))
    return float(np.abs(gaps).sum() / len(confidences))
