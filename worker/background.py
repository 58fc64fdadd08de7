"""Long work that nothing waits for: it pauses whenever another job needs its worker."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django.conf import settings

from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import Job, State
from worker.workspace import Workspace, close_workspace, open_workspace

Step = TypeVar("Step")

# By job, the steps that are left and the attempt that may take them up.
_paused: dict[int, tuple[object, Iterator[Any]]] = {}


def in_slices(lease: Lease, steps: Callable[[], Iterator[Step]]) -> Iterator[Step]:
    """Raises Postponed between two steps to make way. If this process gets the job back, the steps go on.

    They outlive the attempt, so they must not write under its lease: that is for whoever loops over them.
    """
    job, project = lease.job, lease.project
    heir, remaining = _paused.pop(job.pk, (None, iter(())))
    if heir != (project.key, project.series, job.attempt):
        remaining = steps()
    waiting = Job.objects.filter(pk__in=_paused, state=State.QUEUED).values_list("pk", flat=True)
    for ended in _paused.keys() - set(waiting):
        del _paused[ended]

    heir = (project.key, project.series, job.attempt + 1)
    for step in remaining:
        yield step
        if lease.is_in_the_way():
            _paused[job.pk] = heir, remaining
            raise Postponed


@contextmanager
def borrowed_workspace(lease: Lease) -> Iterator[Workspace]:
    """Frees the project's memory when the job ends, unless this worker retrains it or other parts follow."""
    needed = lease.job.queue == settings.TRAIN_QUEUE or lease.job.parent_id is not None
    try:
        yield open_workspace(lease.project)
    except Postponed:
        needed = True
        raise
    finally:
        if not needed:
            close_workspace(lease.project)
