"""Files that wait on the server while an admin previews them, so that each is sent only once."""

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator import storage
from annotator.corpus import detection
from annotator.corpus.models import StagedFile
from annotator.jobs import services as jobs
from annotator.jobs.leases import stop
from annotator.jobs.models import Job, Kind
from annotator.kb import services as kb
from annotator.projects.models import Project
from modeling.errors import InputError

KEPT_FOR = timedelta(days=1)
MOST_STAGED = 10
# A preview past these takes seconds, and would hold up the experts' next mentions.
QUICK_BYTES = 2**19
QUICK_ENTITIES = 20_000


@contextmanager
def as_one(files: Sequence[UploadedFile]) -> Iterator[tuple[IO[bytes], str]]:
    """A file and its name. Several are zipped, and so are read as a folder is."""
    names = [str(file.name) for file in files]
    if len(files) == 1:
        yield files[0], names[0]
        return
    with TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            for name, file in zip(names, files, strict=True):
                if name in archive.NameToInfo:
                    raise InputError(f"Two files are named {name!r}. Zip their folders, or rename one.")
                with archive.open(name, "w") as member:
                    shutil.copyfileobj(file, member)
        packed.seek(0)
        yield packed, f"{len(files):,} files"


def waiting(project: Project) -> QuerySet[StagedFile]:
    return StagedFile.objects.filter(project=project, expires_at__gt=timezone.now()).order_by("-id")


def stage(project: Project, file: IO[bytes], *, name: str, content: str) -> StagedFile:
    stored = storage.save(f"{storage.project_folder(project.key)}/staged", "upload", file)
    for oldest in waiting(project)[MOST_STAGED - 1 :]:
        discard(project, oldest.pk)
    return StagedFile.objects.create(
        project=project,
        file=stored,
        content=content,
        name=name,
        size=file.seek(0, 2),
        expires_at=timezone.now() + KEPT_FOR,
    )


def _previews(project: Project, staged_id: int) -> list[int]:
    previews = project.jobs.filter(lane=Kind.PREVIEW).only("project", "arguments")
    return [job.pk for job in previews if job.arguments["upload_id"] == staged_id]


def _cancel_previews(project: Project, staged_id: int) -> None:
    stop(Job.objects.filter(pk__in=_previews(project, staged_id)))


@transaction.atomic
def start_preview(staged: StagedFile, **arguments: Any) -> Job:
    """It takes the place of the file's earlier previews, and the file is kept for another day."""
    project = staged.project
    _cancel_previews(project, staged.pk)
    waiting(project).filter(pk=staged.pk).update(expires_at=timezone.now() + KEPT_FOR)
    job = jobs.enqueue(Kind.PREVIEW, project, upload_id=staged.pk, name=staged.name, **arguments)
    entities = current.size if (current := kb.current(project)) else 0
    if staged.size > QUICK_BYTES or entities > QUICK_ENTITIES or detection.chosen(project).model:
        job.queue = "bulk"
        job.save(update_fields=["queue"])
    return job


def discard(project: Project, staged_id: int) -> None:
    """The file is gone for users at once, and from the disk at the next sweep."""
    _cancel_previews(project, staged_id)
    waiting(project).filter(pk=staged_id).update(expires_at=timezone.now())


def discard_expired() -> None:
    """Its previews go with a file, because they hold some of its text."""
    for staged in StagedFile.objects.filter(expires_at__lte=timezone.now()).select_related("project"):
        storage.delete(staged.file)
        Job.objects.filter(pk__in=_previews(staged.project, staged.pk)).delete()
        staged.delete()
