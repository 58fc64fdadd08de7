"""A worker's hold on a job: claiming it, writing under it, and taking it back from the dead."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import Avg, Exists, Model, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest, Now
from django.utils import timezone

from annotator import logs, storage
from annotator.jobs import scratch
from annotator.jobs.models import BACKGROUND, UNFINISHED, Job, State
from annotator.projects.models import Project
from annotator.projects.services import locked

# It is measured by the database's clock, since the hosts' clocks may differ.
LEASE = timedelta(seconds=settings.LEASE_SECONDS)
MAX_FAILURES = 3
BATCH_ROWS = 500
# How long a background job goes on while another background job waits.
TURN_SECONDS = 60
# The share of a split job's progress that its parts make up.
PARTS_SHARE = 0.9

logger = logging.getLogger(__name__)


class Lost(Exception):
    """The job was cancelled or given to another worker."""


class Postponed(Exception):
    """Raised by a job to make way for others and go on later, at no cost in attempts."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


def due_jobs() -> QuerySet[Job]:
    """In order. Parts come after whole jobs and by their numbers, so a long job holds up no short one."""
    siblings = Job.objects.filter(project=OuterRef("project"))
    ahead = Q(state=State.RUNNING) | Q(state=State.QUEUED, pk__lt=OuterRef("pk"))
    importing = Exists(siblings.filter(lane="import", state__in=UNFINISHED))
    return (
        Job.objects.filter(state=State.QUEUED, due_at__lte=timezone.now())
        .exclude(project__deleted=True)
        .exclude(Exists(siblings.filter(ahead, lane=OuterRef("lane"))))
        # An import would make their work obsolete, and needs the processor more.
        .exclude(Q(importing) & ~Q(lane="import"))
        .exclude(Exists(Job.objects.filter(parent=OuterRef("pk"), state__in=UNFINISHED)))
        .alias(background=Q(kind__in=BACKGROUND))
        .order_by("background", "part", "due_at", "id")
    )


def stop(jobs: QuerySet[Job]) -> int:
    """Cancels those that are unfinished, and counts them. A running job stops at its next write."""
    return jobs.filter(state__in=UNFINISHED).update(
        state=State.CANCELLED, step="", finished_at=timezone.now()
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

    @property
    def scratch(self) -> Path:
        """A folder that goes when the attempt ends."""
        return scratch.folder_named(self.job.holder)

    def _update(self, **fields: Any) -> None:
        current = Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempt=self.job.attempt)
        if not current.update(**fields):
            raise Lost

    def renew(self) -> None:
        self._update(lease_until=Now() + LEASE)

    def report(self, step: str, share: float) -> None:
        """A `modeling.progress.Progress` that writes at most twice a second for one step."""
        when, last_step = self._reported
        if step != last_step or time.monotonic() - when > 0.5:
            self._update(step=step, progress=share)
            self._reported = (time.monotonic(), step)
            if parent := self.job.parent_id:
                done = Job.objects.filter(parent=parent).aggregate(share=Avg("progress", default=0))["share"]
                waiting = Job.objects.filter(pk=parent, state=State.QUEUED)
                waiting.update(step=step, progress=Greatest("progress", PARTS_SHARE * done))

    def keep(self, **result: Any) -> None:
        """Stores what is done so far, for pages to show and for the next attempt to go on from."""
        self._update(result=result)
        self.job.result = result

    def keep_file(self, name: str) -> None:
        """Notes a stored file for the next attempt, in place of the last one with its title."""
        before, title = self.job.files or {}, storage.title_of(name)
        self._update(files=before | {title: name})
        self.job.files = before | {title: name}
        storage.delete(before.get(title, ""))

    def kept_file(self, title: str, folder: Path) -> Path | None:
        """Copies it into the folder. None if there is none, or it is damaged."""
        try:
            name = (self.job.files or {}).get(title)
            return storage.fetch(name, folder / title) if name else None
        except storage.Damaged as error:
            logger.warning("The work starts over. %s", error)
            return None

    def fetch(self, name: str) -> Path:
        """A copy of a stored file, for as long as the attempt lasts."""
        return storage.fetch(name, self.scratch / storage.title_of(name))

    def is_in_the_way(self) -> bool:
        """Whether a background job should pause now. Raises Lost if it has been cancelled."""
        self.renew()
        waiting = due_jobs().filter(queue=self.job.queue)
        if time.monotonic() - self._claimed_at < TURN_SECONDS:
            waiting = waiting.exclude(kind__in=BACKGROUND)
        if self.job.kind not in BACKGROUND:
            waiting = waiting.filter(parent=None)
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
        self._end(State.DONE, progress=1, error=None, result=result, output=output, files=None)
        for name in (self.job.files or {}).values():
            transaction.on_commit(partial(storage.delete, name), robust=True)

    def fail(self, error: str) -> None:
        self._end(State.FAILED, error=error)

    def postpone(self, seconds: float = 0) -> None:
        self._update(state=State.QUEUED, due_at=timezone.now() + timedelta(seconds=seconds))

    def wait_out(self, outage: str, seconds: float) -> None:
        self.report(f"Waiting, because {outage}", self.job.progress)
        self.postpone(seconds)

    def give_up_attempt(self, error: str) -> None:
        failures = self.job.failures + 1
        if failures < MAX_FAILURES:
            self._update(state=State.QUEUED, failures=failures, due_at=timezone.now())
        else:
            self._end(State.FAILED, failures=failures, error=f"{error} It was tried {failures} times.")

    def _end(self, state: State, **fields: Any) -> None:
        self._update(state=state, step="", finished_at=timezone.now(), **fields)
        if state == State.FAILED and self.job.parent_id:
            stop(Job.objects.filter(parent=self.job.parent_id))


@contextmanager
def claim(job_id: int) -> Iterator[Lease | None]:
    """Holds the job for as long as the block runs. Gives None if it is not due, or another worker has it."""
    job = due_jobs().filter(pk=job_id).select_related("project").first()
    if job is None:
        yield None
        return
    unclaimed = Job.objects.filter(pk=job.pk, state=State.QUEUED, attempt=job.attempt)
    with logs.about(job), scratch.scratch_folder() as folder:
        job.attempt, job.holder = job.attempt + 1, folder.name
        job.started_at = job.started_at or timezone.now()
        claimed = unclaimed.update(
            state=State.RUNNING,
            attempt=job.attempt,
            holder=job.holder,
            lease_until=Now() + LEASE,
            started_at=job.started_at,
        )
        if claimed:
            with _renewed(Lease(job)) as lease:
                yield lease
        else:
            yield None


@contextmanager
def _renewed(lease: Lease) -> Iterator[Lease]:
    ended = threading.Event()

    def beat() -> None:
        with suppress(Lost):
            while not ended.wait(LEASE.total_seconds() / 6):
                try:
                    lease.renew()
                except Error as error:
                    logger.warning("Could not renew the lease: %s", error)
                finally:
                    connection.close()

    threading.Thread(target=copy_context().run, args=(beat,), daemon=True).start()
    try:
        yield lease
    finally:
        ended.set()


def reclaim(queues: Iterable[str], *, stopped_on_purpose: bool = False) -> None:
    """Requeues the jobs of dead or silent workers, and fails those that keep killing them."""
    running = Job.objects.filter(state=State.RUNNING, queue__in=queues)
    for job in running.annotate(silent=Q(lease_until__lt=Now())):
        if job.silent or scratch.is_abandoned(job.holder):
            with suppress(Lost), logs.about(job):
                if stopped_on_purpose:
                    Lease(job).postpone()
                else:
                    Lease(job).give_up_attempt("The worker stopped in mid-job, perhaps for lack of memory.")
                    logger.warning("The worker of attempt %s has died or gone silent.", job.attempt)


def discard_abandoned_scratch() -> None:
    """A dead worker's folder stays until its job is reclaimed, as the evidence."""
    if found := scratch.abandoned():
        for name in found.difference(
            Job.objects.filter(state=State.RUNNING).values_list("holder", flat=True)
        ):
            scratch.remove(name)
