"""A worker's hold on a job: claiming it, writing under it, and taking it back from the dead."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator.jobs.models import BACKGROUND, UNFINISHED, Job, State
from annotator.projects.models import Project
from annotator.projects.services import locked

LEASE = timedelta(seconds=60)
MAX_FAILURES = 3
BATCH_ROWS = 500
# How long a background job goes on while another background job waits.
TURN_SECONDS = 60

logger = logging.getLogger(__name__)


class Lost(Exception):
    """The job was cancelled or given to another worker."""


class Postponed(Exception):
    """Raised by a job to make way for others and go on later, at no cost in attempts."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


def due_jobs() -> QuerySet[Job]:
    siblings = Job.objects.filter(project=OuterRef("project"))
    ahead = Q(state=State.RUNNING) | Q(state=State.QUEUED, pk__lt=OuterRef("pk"))
    importing = Exists(siblings.filter(lane="import", state__in=UNFINISHED))
    return (
        Job.objects.filter(state=State.QUEUED, due_at__lte=timezone.now())
        .exclude(project__deleted=True)
        .exclude(Exists(siblings.filter(ahead, lane=OuterRef("lane"))))
        # An import would make their work obsolete, and needs the processor more.
        .exclude(Q(importing) & ~Q(lane="import"))
        .alias(background=Q(kind__in=BACKGROUND))
        .order_by("background", "due_at", "id")
    )


class Lease:
    """One attempt at a job. Each write checks, in its own transaction, that the attempt is still current."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported = (0.0, "")
        self._claimed_at = time.monotonic()

    @property
    def project(self) -> Project:
        assert self.job.project
        return self.job.project

    def _update(self, **fields: Any) -> None:
        current = Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempt=self.job.attempt)
        if not current.update(**fields):
            raise Lost

    def renew(self) -> None:
        self._update(lease_until=timezone.now() + LEASE)

    def report(self, step: str, share: float) -> None:
        """A `modeling.progress.Progress` that writes at most twice a second for one step."""
        when, last_step = self._reported
        if step != last_step or time.monotonic() - when > 0.5:
            self._update(step=step, progress=share)
            self._reported = (time.monotonic(), step)

    def keep(self, **result: Any) -> None:
        """Stores what is done so far, for pages to show and for the next attempt to go on from."""
        self._update(result=result)
        self.job.result = result

    def is_in_the_way(self) -> bool:
        """Whether a background job should pause now. Raises Lost if it has been cancelled."""
        self.renew()
        waiting = due_jobs().filter(queue=self.job.queue)
        if time.monotonic() - self._claimed_at < TURN_SECONDS:
            waiting = waiting.exclude(kind__in=BACKGROUND)
        obsolete = Q(deleted=True) | Q(jobs__lane="import", jobs__state__in=UNFINISHED)
        return waiting.exists() or Project.objects.filter(obsolete, pk=self.project.pk).exists()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that holds the project's lock, and raises Lost unless the job is still ours."""
        with locked(self.project):
            self.renew()
            yield

    def insert(self, rows: Iterable[Model], *, count: int, step: str) -> None:
        """Short transactions with a pause after each, so that experts' answers get their turn."""
        remaining, written = iter(rows), 0
        while batch := list(islice(remaining, BATCH_ROWS)):
            with transaction.atomic():
                self.renew()
                type(batch[0])._default_manager.bulk_create(batch)
            written += len(batch)
            self.report(step, 0.2 + 0.7 * written / count)
            time.sleep(0.005)

    def finish(self, *, output: str = "", **result: Any) -> None:
        """Call this in the transaction that publishes the job's work, so that the two happen together."""
        self._end(State.DONE, progress=1, error=None, result=result, output=output)

    def fail(self, error: str) -> None:
        self._end(State.FAILED, error=error)

    def postpone(self, seconds: float = 0) -> None:
        self._update(state=State.QUEUED, due_at=timezone.now() + timedelta(seconds=seconds))

    def give_up_attempt(self, error: str) -> None:
        failures = self.job.failures + 1
        if failures < MAX_FAILURES:
            self._update(state=State.QUEUED, failures=failures, due_at=timezone.now())
        else:
            self._end(State.FAILED, failures=failures, error=f"{error} It was tried {failures} times.")

    def _end(self, state: State, **fields: Any) -> None:
        self._update(state=state, step="", finished_at=timezone.now(), **fields)


def _lock_path(job: Job) -> Path:
    """The system frees a dead process's file locks, which shows its death long before its lease ends."""
    return settings.DATA_DIR / "running" / f"{job.pk}-{job.attempt}.lock"


@contextmanager
def claim(job_id: int) -> Iterator[Lease | None]:
    """Holds the job for as long as the block runs. Gives None if it is not due, or another worker has it."""
    job = due_jobs().filter(pk=job_id).select_related("project").first()
    if job is None:
        yield None
        return
    unclaimed = Job.objects.filter(pk=job.pk, state=State.QUEUED, attempt=job.attempt)
    job.attempt += 1
    job.started_at = job.started_at or timezone.now()
    lock = FileLock(_lock_path(job), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        yield None
        return
    try:
        claimed = unclaimed.update(
            state=State.RUNNING,
            attempt=job.attempt,
            lease_until=timezone.now() + LEASE,
            started_at=job.started_at,
        )
        if claimed:
            with _renewed(Lease(job)) as lease:
                yield lease
        else:
            yield None
    finally:
        _lock_path(job).unlink(missing_ok=True)
        lock.release()


@contextmanager
def _renewed(lease: Lease) -> Iterator[Lease]:
    ended = threading.Event()

    def beat() -> None:
        with suppress(Lost):
            while not ended.wait(LEASE.total_seconds() / 6):
                try:
                    lease.renew()
                except DatabaseError as error:
                    logger.warning("Could not renew the lease of %s: %s", lease.job, error)
                finally:
                    connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield lease
    finally:
        ended.set()


def _holder_has_died(job: Job) -> bool:
    if not _lock_path(job).exists():
        return False
    try:
        with FileLock(_lock_path(job), blocking=False):
            return True
    except Timeout:
        return False


def reclaim(queues: Iterable[str], *, stopped_on_purpose: bool = False) -> None:
    """Requeues the jobs of dead or silent workers, and fails those that keep killing them."""
    for job in Job.objects.filter(state=State.RUNNING, queue__in=queues):
        if (job.lease_until and job.lease_until < timezone.now()) or _holder_has_died(job):
            with suppress(Lost):
                if stopped_on_purpose:
                    Lease(job).postpone()
                else:
                    Lease(job).give_up_attempt("The worker stopped in mid-job, perhaps for lack of memory.")
            _lock_path(job).unlink(missing_ok=True)
