"""Keeping one worker alive for each queue, and leaving none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from annotator.jobs.leases import reclaim
from annotator.jobs.models import QUEUES
from annotator.jobs.services import announce_worker

CHECK_SECONDS = 1

logger = logging.getLogger(__name__)


def _start(queue: str) -> subprocess.Popen[bytes]:
    """In a process group of its own, so that Ctrl-C reaches only the server and one signal ends it whole."""
    # -P keeps the current folder off the path, so the worker imports exactly what this process does.
    command = [sys.executable, "-P", "-m", "tightlink", "worker", "--queues", queue, "--supervised"]
    # C_FORCE_ROOT silences Celery's warning against root, which is about pickled messages. Ours are JSON.
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "C_FORCE_ROOT": "1"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr, env=env, process_group=0)


def _kill(process: subprocess.Popen[bytes]) -> None:
    """A job loses nothing by being killed, so there is no need to wait for it."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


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
        for process in workers.values():
            _kill(process)
        reclaim(QUEUES, stopped_on_purpose=True)


def end_with_supervisor() -> None:
    """For a worker. Its standard input closes when the server is gone, even by `kill -9`."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
