"""A version's errors on the test set or the audit, by kind and with examples."""

from collections.abc import Sequence
from typing import Any, get_args

from annotator.corpus import services as corpus
from annotator.kb import services as kb
from annotator.labeling.picks import passage
from annotator.projects.models import Project
from annotator.training import versions
from annotator.training.models import Predictions
from annotator.training.versions import Marked
from modeling.evaluation.intervals import estimate
from modeling.insight.errors import ErrorKind, error_kind

EXAMPLES = 6


def errors(project: Project, model: str | None = None) -> dict[str, Any]:
    version = versions.latest(project, model)
    if version is None:
        return {"version": None, "model": None, "n": 0, "kinds": []}
    candidates = Predictions.objects.values_list("candidates", flat=True).get(version=version)
    if candidates is None:
        # A retrain has replaced the version between these two reads.
        return errors(project, model)

    marks = versions.marked_now(version)
    kinds = [error_kind(mark.outcome, candidates[mark.position]) for mark in marks]
    clusters = [mark.outcome.cluster for mark in marks]
    by_kind = [
        {
            "cause": kind,
            "count": kinds.count(kind),
            "share": estimate([found == kind for found in kinds], clusters),
            "examples": _examples(
                project, [m for m, found in zip(marks, kinds, strict=True) if found == kind]
            ),
        }
        for kind in get_args(ErrorKind)
    ]
    return {"version": version.number, "model": version.model, "n": len(marks), "kinds": by_kind}


def _examples(project: Project, marks: Sequence[Marked]) -> list[dict[str, Any]]:
    """The most confident errors, each confusion of one answer with another shown once."""
    confusions: dict[object, Marked] = {}
    for mark in sorted(marks, key=lambda mark: -mark.confidence):
        confusions.setdefault((mark.outcome.label, mark.outcome.entity), mark)
    chosen = [*confusions.values()][:EXAMPLES]
    documents = corpus.stored(project).filter(key__in={mark.span.document for mark in chosen})
    texts = dict(documents.values_list("key", "text"))
    return [
        {
            **span._asdict(),
            "passage": passage(texts[span.document], span.start, span.end),
            "expected": kb.find(project, outcome.label.entities),
            "answer": kb.find(project, [] if outcome.entity is None else [outcome.entity]),
            "confidence": confidence,
        }
        for _, span, outcome, confidence in chosen
    ]
