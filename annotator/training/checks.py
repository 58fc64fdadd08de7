"""Checking the training labels against held-out predictions, and the threshold that those suggest."""

from typing import Any

from annotator.jobs import services as jobs
from annotator.jobs.models import Job, Kind
from annotator.labeling.models import Review
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from annotator.training import versions
from annotator.training.models import LabelCheck, Version
from modeling.insight.thresholds import FEWEST_ANSWERS, Judged, suggest, tradeoffs

FIRST_CHECK = 40
# A check costs several retrains, so the labels must grow by this factor before the next.
GROWTH = 1.5
DEFAULT_TARGET = 0.95


def start_if_due(project: Project, version: Version) -> None:
    """Call it with the project locked, after storing a live version."""
    last = jobs.latest(project, Kind.CHECK_LABELS)
    comparable = last and last.arguments["of"] == [project.series, version.model]
    checked = last.arguments["labels"] if last and comparable else 0
    finished = version.spent == project.budget and version.labels > checked
    if version.labels >= FIRST_CHECK and (version.labels >= GROWTH * checked or finished):
        _enqueue(project, version)


def start(project: Project) -> Job:
    with locked(project):
        version = versions.latest(project)
        if not version or version.labels < FEWEST_ANSWERS:
            raise Conflict(f"There is nothing to check until the linker has {FEWEST_ANSWERS} labels.")
        return _enqueue(project, version)


def _enqueue(project: Project, version: Version) -> Job:
    return jobs.enqueue(Kind.CHECK_LABELS, project, of=[project.series, version.model], labels=version.labels)


def _newest(project: Project) -> LabelCheck | None:
    return LabelCheck.objects.filter(series__project=project, series__number=project.series).first()


def summary(project: Project) -> dict[str, Any]:
    check = _newest(project)
    return {
        "labels": len(check.rows) if check else 0,
        "checked_at": check and check.checked_at,
        "first_check": FIRST_CHECK,
        "suspects": project.reviews.filter(cause=Review.Cause.SUSPECT, decision=None).count(),
        "job": jobs.latest(project, Kind.CHECK_LABELS),
    }


def thresholds(project: Project, model: str | None = None, target: float = DEFAULT_TARGET) -> dict[str, Any]:
    """The suggestion comes from training labels alone. The test set or the audit only scores it."""
    version, check = versions.latest(project, model), _newest(project)
    marks = versions.marked_now(version) if version else []
    scored = tradeoffs([Judged(m.outcome.cluster, m.confidence, m.outcome.answered_right) for m in marks])
    held_out = check.rows if check and version and check.model == version.model else []
    suggested = suggest(tradeoffs([Judged(*row) for row in held_out]), target)
    return {
        "version": version and version.number,
        "model": version and version.model,
        "target": target,
        "held_out_labels": len(held_out),
        "suggested": suggested and suggested.threshold,
        "points": scored if marks else [],
    }
