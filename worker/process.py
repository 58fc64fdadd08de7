"""A worker process: its share of the machine, its sweeper, and Celery."""

import os
import socket
from collections.abc import Sequence
from pathlib import Path

from celery.signals import worker_ready
from django.conf import settings

from worker.app import app
from worker.sweeper import start_sweeping

NICENESS = {"quick": 2, "bulk": 5, "gpu": 15}


def _take_share_of_machine(queues: Sequence[str]) -> None:
    """The web server comes first and encoding last. The process that runs the jobs inherits all this."""
    os.nice(min(NICENESS[queue] for queue in queues))
    cores = os.cpu_count() or 1
    threads = min(cores, 16) if "gpu" in queues else min(max(1, cores // 2), 4)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))


def run_worker(queues: Sequence[str], heartbeat: Path | None = None) -> int:
    """Works until told to stop, and returns the exit status. Each sweep touches `heartbeat`."""
    _take_share_of_machine(queues)

    def start_sweeper(**_: object) -> None:
        start_sweeping(queues, heartbeat)

    worker_ready.connect(start_sweeper)
    worker = app.Worker(
        queues=list(queues),
        hostname=f"{'+'.join(queues)}.{os.getpid()}@{socket.gethostname()}",
        loglevel=settings.LOG_LEVEL,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    worker.start()
    return worker.exitcode or 0
