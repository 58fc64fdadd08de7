"""The loops beside each Celery worker, which find due jobs, take back abandoned ones, and tidy up."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from celery.worker import state
from django.db import connection

from annotator.jobs.leases import due_jobs, reclaim
from annotator.jobs.services import announce_worker, retry_routine_failures
from annotator.training.pruning import prune
from worker.tasks import run_job
from worker.tidying import tidy_host, tidy_shared

POLL_SECONDS = 0.25
SWEEP_SECONDS = 2.0
PRUNE_SECONDS = 600.0

logger = logging.getLogger(__name__)


def start_sweeping(queues: Sequence[str], heartbeat: Path | None) -> None:
    """Each loop has its own thread, so that slow tidying delays no job."""
    caught_up = threading.Event()

    def sweep() -> None:
        reclaim(queues)
        if not caught_up.is_set():
            retry_routine_failures(queues)
            caught_up.set()
        announce_worker(queues)
        if heartbeat:
            heartbeat.touch()

    def wake_if_idle() -> None:
        if not state.reserved_requests and (job := due_jobs().filter(queue__in=queues).first()):
            run_job.apply_async((job.pk,), queue=job.queue, retry=False)

    _repeat("look for jobs", {sweep: SWEEP_SECONDS, wake_if_idle: POLL_SECONDS})
    shared = {tidy_shared: SWEEP_SECONDS, prune: PRUNE_SECONDS}
    _repeat("tidy up", {tidy_host: SWEEP_SECONDS} | (shared if "bulk" in queues else {}))


def _repeat(doing: str, intervals: dict[Callable[[], None], float]) -> None:
    def loop() -> None:
        due = dict.fromkeys(intervals, 0.0)
        while True:
            chore = min(due, key=due.__getitem__)
            time.sleep(max(0, due[chore] - time.monotonic()))
            try:
                chore()
                due[chore] = time.monotonic() + intervals[chore]
            except Exception as error:
                # The database, the broker or the storage may be restarting, and this loop must outlive that.
                logger.warning("Could not %s: %s", doing, error)
                connection.close()
                due[chore] = time.monotonic() + max(SWEEP_SECONDS, intervals[chore])

    threading.Thread(target=loop, daemon=True).start()
