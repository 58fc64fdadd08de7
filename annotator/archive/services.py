"""Starting and finding the imports of archives, whose jobs have no project until they succeed."""

import uuid
from typing import IO, Any

from django.db.models import QuerySet

from annotator.jobs.models import Job, Kind
from annotator.jobs.services import enqueue_import


def start_import(file: IO[bytes], *, name: str, same_people: bool, allow_models: bool) -> Job:
    """`key` will be the project's, so whatever an attempt leaves behind can be found."""
    choices: dict[str, Any] = {"same_people": same_people, "allow_models": allow_models}
    return enqueue_import(Kind.IMPORT_PROJECT, None, file, name=name, key=uuid.uuid4().hex, **choices)


def imports() -> QuerySet[Job]:
    return Job.objects.filter(kind=Kind.IMPORT_PROJECT).exclude(project__deleted=True).order_by("-id")
