"""Storing model versions, and the curve that their predictions give."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import Max

from annotator.labeling import labels, series
from annotator.labeling.models import Series
from annotator.projects.models import Project
from annotator.training.models import Predictions, Version
from modeling.evaluation.metrics import Estimate, Outcome, accuracy
from modeling.records import Label, Prediction, Span


def latest(project: Project) -> Version | None:
    return project.versions.filter(series__number=project.series).order_by("-number").first()


def store(
    version: Version, linker: bytes, predictions: Sequence[Prediction], prior_choices: Sequence[str | None]
) -> None:
    """Call it with the project locked. The file is on disk before the row that names it exists."""
    version.number = version.project.versions.aggregate(last=Max("number", default=0))["last"] + 1
    version.path.parent.mkdir(parents=True, exist_ok=True)
    with version.path.open("wb") as file:
        file.write(linker)
        file.flush()
        os.fsync(file.fileno())
    version.save()
    rows = [
        [p.entity, p.confidence, p.candidates[0].id if p.candidates else None, prior_choice]
        for p, prior_choice in zip(predictions, prior_choices, strict=True)
    ]
    Predictions.objects.create(version=version, rows=rows)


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
        reserve, audited = series.reserve_of(current), labels.audit_labels(project)
        new = {key: _score(versions[key], reserve, audited, metric) for key in missing}
        cache.set_many(new)
        scores |= new
    return [(version, scores[key]) for key, version in versions.items()]


def _score(
    version: Version, reserve: Sequence[series.Scored], audited: Mapping[Span, Label], metric: str
) -> Estimate:
    outcomes = [
        Outcome(scored.cluster, label, entity, best, prior_choice)
        for scored, (entity, _, best, prior_choice) in zip(reserve, _rows(version), strict=True)
        if (label := scored.label or audited.get(scored.span))
    ]
    return accuracy(outcomes, metric)
