"""Asking a worker why the live linker answers as it does."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.jobs.models import Job, Kind
from annotator.jobs.services import enqueue
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.training import versions

KEPT_FOR = timedelta(days=1)
NO_LINKER = "There is no linker yet. The first one follows the encoding of the texts."


def start(project: Project, **wanted: Any) -> Job:
    if not versions.latest(project):
        raise Conflict(NO_LINKER)
    project.jobs.filter(lane=Kind.EXPLAIN, finished_at__lt=timezone.now() - KEPT_FOR).delete()
    return enqueue(Kind.EXPLAIN, project, **wanted)
