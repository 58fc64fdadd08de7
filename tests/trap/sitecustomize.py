"""The site's side of a `Trap`. Python runs this first in each process that has its folder on PYTHONPATH."""

import os
import re
import time
from pathlib import Path

from annotator import logs, storage

FOLDER = os.environ.get("TIGHTLINK_TEST_TRAP")


def sprung():
    """The file that holds this process, if a trap was set for its job. Only one process can take a trap."""
    if job := re.search(r"job (\d+) \((\w+), project (\d+)\)", logs._subject.get()):
        try:
            return Path(FOLDER, f"{job[2]}-{job[3]}").rename(Path(FOLDER, f"{os.getpid()}-{job[1]}.held"))
        except FileNotFoundError:
            pass
    return None


def save(*arguments, really=storage.save):
    if not (hold := sprung()):
        return really(*arguments)
    while hold.exists():
        time.sleep(0.05)
    try:
        return really(*arguments)
    finally:
        hold.with_suffix(".released").unlink(missing_ok=True)


if FOLDER:
    storage.save = save
os.nice = lambda increment: 0
