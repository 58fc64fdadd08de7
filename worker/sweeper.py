"""The loop beside each Celery worker that finds due jobs and takes back abandoned ones."""

import logging
import time
from collections.abc import Sequence

from celery.worker import state
from django.db import close_old_connections

from annotator.jobs.leases import due_jobs, reclaim
from annotator.jobs.services import announce_worker
from annotator.training.exports import forget_linked_texts
from worker.tasks import run_job
from worker.tidying import tidy_imports

POLL_SECONDS = 0.25
SWEEP_SECONDS = 2

logger = logging.getLogger(__name__)


def sweep(queues: Sequence[str]) -> None:
    announce_worker(queues)
    reclaim(queues)
    if "bulk" in queues:
        tidy_imports()
        forget_linked_texts()


def _wake_if_idle(queues: Sequence[str]) -> None:
    if not state.reserved_requests and (job := due_jobs().filter(queue__in=queues).first()):
        run_job.apply_async((job.pk,), queue=job.queue, retry=False)


def keep_sweeping(queues: Sequence[str]) -> None:
    next_sweep = 0.0
    while True:
        try:
            if time.monotonic() >= next_sweep:
                sweep(queues)
                next_sweep = time.monotonic() + SWEEP_SECONDS
            _wake_if_idle(queues)
        except Exception as error:
            # The database or the broker may be restarting, and this loop must outlive that.
            logger.warning("Could not look for jobs: %s", error)
            close_old_connections()
            time.sleep(SWEEP_SECONDS)
        time.sleep(POLL_SECONDS)
