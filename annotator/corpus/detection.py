"""What a project's admin has chosen about finding mentions in raw text."""

from collections.abc import Mapping
from typing import Any

from annotator.corpus.models import Detection
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.candidates.detection_settings import DetectionSettings


def _stored(project: Project) -> dict[str, Any]:
    return Detection.objects.filter(project=project).values_list("choices", flat=True).first() or {}


def chosen(project: Project) -> DetectionSettings:
    return DetectionSettings.from_json(_stored(project))


def choose(project: Project, changes: Mapping[str, Any]) -> None:
    with locked(project):
        Detection.objects.update_or_create(
            project=project, defaults={"choices": {**_stored(project), **changes}}
        )
