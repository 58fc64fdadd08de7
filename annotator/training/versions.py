"""Storing model versions, and the curve that their predictions give."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.core.cache import cache
from django.db.models import Max, QuerySet

from annotator import storage
from annotator.jobs.leases import Postponed
from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.labeling import labels, series
from annotator.labeling.models import Series
from annotator.projects.models import Project
from annotator.projects.services import locked
from annotator.training.models import Predictions, Version
from modeling.evaluation.metrics import Estimate, Outcome, accuracy
from modeling.records import Prediction, Span
from modeling.settings import FINE_TUNED_MODELS

logger = logging.getLogger(__name__)


class Marked(NamedTuple):
    """A version's answer to the mention at `position` in the reserve, beside that mention's label."""

    position: int
    span: Span
    outcome: Outcome
    confidence: float


def of_series(project: Project) -> QuerySet[Version]:
    return project.versions.filter(series__number=project.series).order_by("number")


def _of_model(project: Project, model: str | None) -> QuerySet[Version]:
    found = of_series(project)
    return found.filter(model=model) if model else found.exclude(model__in=FINE_TUNED_MODELS)


def latest(project: Project, model: str | None = None) -> Version | None:
    """The newest version of a model, or else of the live loop, which never runs a fine-tuned one."""
    return _of_model(project, model).last()


def usable(project: Project, model: str | None = None) -> Version | None:
    """As `latest`, among those whose linker is kept."""
    return _of_model(project, model).filter(kept=True).last()


def save_linker(project: Project, linker: bytes) -> str:
    """Call it ahead of `store`, because a large file would hold up answers under the lock."""
    return storage.save(f"{storage.project_folder(project.key)}/versions", "linker.safetensors", linker)


def read_linker(version: Version) -> bytes:
    """For a job. If the file is damaged, the version is given up, and the job starts over without it."""
    try:
        if version.kept:
            return storage.read(version.file)
    except storage.Damaged as error:
        logger.warning("Version %s is given up. %s", version.number, error)
        with locked(version.project):
            Version.objects.filter(pk=version.pk).update(kept=False, file="")
            enqueue(Kind.TRAIN, version.project)
    raise Postponed


def store(version: Version, predictions: Sequence[Prediction], prior_choices: Sequence[str | None]) -> None:
    """Call it with the project locked."""
    version.number = version.project.versions.aggregate(last=Max("number", default=0))["last"] + 1
    version.save()
    rows = [
        [p.entity, p.confidence, p.candidates[0].id if p.candidates else None, prior_choice]
        for p, prior_choice in zip(predictions, prior_choices, strict=True)
    ]
    earlier = Predictions.objects.filter(version__project=version.project, version__model=version.model)
    earlier.exclude(candidates=None).update(candidates=None)
    candidates = [[candidate.id for candidate in p.candidates] for p in predictions]
    Predictions.objects.create(version=version, rows=rows, candidates=candidates)


def _rows(version: Version) -> list[list[Any]]:
    return Predictions.objects.values_list("rows", flat=True).get(version=version)


def predictions_of(version: Version) -> list[dict[str, Any]]:
    return [
        {**scored.span._asdict(), "entity": entity, "confidence": confidence}
        for scored, (entity, confidence, _, _) in zip(
            series.reserve_of(version.series), _rows(version), strict=True
        )
    ]


def curve(project: Project, current: Series, metric: str) -> list[tuple[Version, Estimate]]:
    """Every version of the series, scored on the labels known now. Only what is new gets computed."""
    stamp = labels.audit_stamp(project)
    versions = {
        f"score:{project.key}:{v.number}:{metric}:{stamp}": v for v in current.versions.order_by("number")
    }
    scores = cache.get_many(versions)
    if missing := versions.keys() - scores.keys():
        reserve = labelled_reserve(project, current)
        new = {key: accuracy((m.outcome for m in marked(versions[key], reserve)), metric) for key in missing}
        cache.set_many(new)
        scores |= new
    return [(version, scores[key]) for key, version in versions.items()]


def labelled_reserve(project: Project, current: Series) -> list[series.Scored]:
    """The reserve, with the audit answers so far filled in."""
    audited = labels.audit_labels(project)
    return [s._replace(label=s.label or audited.get(s.span)) for s in series.reserve_of(current)]


def marked(version: Version, reserve: Sequence[series.Scored]) -> list[Marked]:
    """Its answers to the mentions that have a label, other than "not a mention"."""
    return [
        Marked(position, scored.span, Outcome(scored.cluster, scored.label, entity, best, prior), confidence)
        for position, (scored, (entity, confidence, best, prior)) in enumerate(
            zip(reserve, _rows(version), strict=True)
        )
        if scored.label and not scored.label.rejected
    ]


def marked_now(version: Version) -> list[Marked]:
    return marked(version, labelled_reserve(version.project, version.series))
