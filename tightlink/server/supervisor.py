"""Keeping one worker alive for each queue, and leaving none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from annotator.jobs.leases import reclaim
from annotator.jobs.models import QUEUES
from annotator.jobs.services import announce_worker

CHECK_SECONDS = 1
GRACE_SECONDS = 1
EXPECTED_WARNINGS = ("You're running the worker with superuser privileges", "semaphore_tracker")

logger = logging.getLogger(__name__)


def _start(queue: str) -> subprocess.Popen[bytes]:
    """In a process group of its own, so that Ctrl-C reaches only the server."""
    # -P keeps the current folder off the path, so the worker imports exactly what this process does.
    python = [sys.executable, "-P", *(f"-Wignore:{warning}" for warning in EXPECTED_WARNINGS)]
    return subprocess.Popen(
        [*python, "-m", "tightlink", "worker", "--queues", queue, "--supervised"],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        process_group=0,
    )


def _kill(*workers: subprocess.Popen[bytes]) -> None:
    """A job loses nothing by being killed, so none is waited for.

    The rest of each group gets SIGTERM first, which lets Celery's helper process free the pool's semaphores.
    """
    for worker in workers:
        worker.kill()
        worker.communicate()
    deadline = time.monotonic() + GRACE_SECONDS
    for worker in workers:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(worker.pid, signal.SIGTERM)
            while time.monotonic() < deadline:
                os.killpg(worker.pid, 0)
                time.sleep(0.02)
            os.killpg(worker.pid, signal.SIGKILL)


@contextmanager
def supervised_workers() -> Iterator[None]:
    workers = {queue: _start(queue) for queue in QUEUES}
    stopping = threading.Event()

    def restart_the_dead() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for queue, process in workers.items():
                if process.poll() is not None:
                    logger.warning(
                        "The %s worker ended with status %s. Starting another.", queue, process.returncode
                    )
                    _kill(process)
                    workers[queue] = _start(queue)

    watcher = threading.Thread(target=restart_the_dead, daemon=True)
    watcher.start()
    try:
        announce_worker(QUEUES)
        yield
    finally:
        stopping.set()
        watcher.join()
        _kill(*workers.values())
        reclaim(QUEUES, stopped_on_purpose=True)


def end_with_supervisor() -> None:
    """For a worker. Its standard input closes when the server is gone, even by `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(os.getpid(), signal.SIGTERM)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
