"""Starting, stopping and listing jobs."""

from collections.abc import Iterable
from datetime import timedelta
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator import storage
from annotator.jobs.broker import wake
from annotator.jobs.leases import stop
from annotator.jobs.models import (
    BACKGROUND,
    FOR_PAGES,
    IMPORTS,
    ROUTINE,
    UNFINISHED,
    WITH_UPLOAD,
    Job,
    Kind,
    State,
    Worker,
)
from annotator.prepared import Prepared
from annotator.projects.errors import Conflict
from annotator.projects.models import Project

WORKER_SILENCE = timedelta(seconds=20)


def _queue_of(kind: Kind) -> str:
    if kind == Kind.TRAIN:
        return settings.TRAIN_QUEUE
    if kind in (Kind.SELECT, *FOR_PAGES):
        return "quick"
    return "gpu" if kind in (Kind.ENCODE, *BACKGROUND) else "bulk"


def enqueue(kind: Kind, project: Project | None, *, upload: str = "", **arguments: Any) -> Job:
    """Adds a job in the caller's transaction, or returns the routine job that already waits."""
    lane = "import" if kind in IMPORTS else kind
    waiting = Job.objects.filter(project=project, lane=lane, state=State.QUEUED)
    if kind in ROUTINE and (job := waiting.first()):
        return job
    created = Job.objects.create(
        project=project,
        kind=kind,
        queue=_queue_of(kind),
        lane=lane,
        upload=upload,
        arguments=arguments,
    )
    transaction.on_commit(lambda: wake(created), robust=True)
    return created


def enqueue_import(kind: Kind, project: Project | None, file: IO[bytes], **arguments: Any) -> Job:
    upload = storage.save(f"{Job(project=project).folder}/uploads", "upload", file)
    return enqueue(kind, project, upload=upload, **arguments)


def discard_finished_uploads() -> None:
    for job in Job.objects.exclude(upload="").exclude(state__in=UNFINISHED):
        storage.delete(job.upload)
        Job.objects.filter(pk=job.pk).update(upload="")


def purged_keys() -> set[UUID]:
    """The keys of the projects that have been deleted."""
    purges = Job.objects.filter(project=None, lane=Kind.PURGE, state=State.DONE)
    return {UUID(arguments["key"]) for arguments in purges.values_list("arguments", flat=True)}


@transaction.atomic
def cancel(job: Job) -> None:
    if not stop(Job.objects.filter(pk=job.pk)):
        raise Conflict("This job has already ended.")
    stop(job.parts.all())


@transaction.atomic
def retry(job: Job) -> None:
    if job.kind in WITH_UPLOAD:
        raise Conflict("This job cannot be retried, because what it read is not kept. Upload it again.")
    if not job.retryable:
        raise Conflict("Only a job that failed or was cancelled can be retried.")
    requeued = Job.objects.filter(pk=job.pk, state=job.state).update(
        state=State.QUEUED, failures=0, error=None, progress=0, started_at=None, finished_at=None
    )
    if requeued:
        job.parts.all().delete()
    transaction.on_commit(lambda: wake(job), robust=True)


def retry_routine_failures(queues: Iterable[str]) -> None:
    """Lets a worker that has just started catch up on what failed before."""
    routine = Job.objects.filter(kind__in=ROUTINE, queue__in=queues)
    newest = routine.values("project", "kind").annotate(newest=Max("id")).values("newest")
    for job in Job.objects.filter(pk__in=newest, state=State.FAILED):
        retry(job)


@Prepared
def _latest(project: int, lane: str) -> QuerySet[Job]:
    return Job.objects.filter(project=project, lane=lane).order_by("-id")[:1]


def latest(project: Project, kind: Kind) -> Job | None:
    return _latest.first(project.pk, kind.value)


def is_under_way(project: Project, *kinds: Kind) -> bool:
    return Job.objects.filter(project=project, state__in=UNFINISHED, kind__in=kinds).exists()


def recent(project: Project) -> list[Job]:
    """The last jobs that an admin started, and of each routine kind the newest and the one running."""
    whole = project.jobs.filter(parent=None)
    jobs = {*whole.exclude(kind__in=ROUTINE + FOR_PAGES).order_by("-id")[:15]}
    jobs.update(whole.filter(state=State.RUNNING).exclude(kind__in=FOR_PAGES))
    jobs.update(job for kind in ROUTINE if (job := latest(project, kind)))
    return sorted(jobs, key=lambda job: -job.pk)


def announce_worker(queues: Iterable[str]) -> None:
    workers = [Worker(queue=queue, seen_at=timezone.now()) for queue in sorted(queues)]
    Worker.objects.bulk_create(
        workers, update_conflicts=True, update_fields=["seen_at"], unique_fields=["pk"]
    )


def stalled_queues(project: Project) -> list[str]:
    """The queues in which the project's jobs wait with no live worker."""
    live = Worker.objects.filter(seen_at__gt=timezone.now() - WORKER_SILENCE).values("queue")
    waiting = project.jobs.filter(state__in=UNFINISHED).exclude(queue__in=live)
    return sorted(set(waiting.values_list("queue", flat=True)))
