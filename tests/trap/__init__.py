"""Holding a real worker in mid-job, so that a fault strikes there however fast or slow the machine is."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.live import ROOT, wait_until

# The environment of a site whose workers are not made nice, as they would starve beside other busy sites.
FULL_PRIORITY = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(Path(__file__).parent)])}


@dataclass(frozen=True)
class Held:
    """A worker's child that has done a job's work and is about to store the file. It keeps its lease."""

    process: psutil.Process
    job: int
    _hold: Path

    def release(self):
        """Returns when the file has been stored, or that has failed."""
        released = self._hold.rename(self._hold.with_suffix(".released"))
        wait_until(lambda: not released.exists())


class Trap:
    """For a site that is started with `env`."""

    def __init__(self, folder):
        self._folder, self._seen = folder, set()
        self.env = FULL_PRIORITY | {"TIGHTLINK_TEST_TRAP": str(folder)}

    def set(self, kind, project):
        """For the next job of that kind to store a file."""
        (self._folder / f"{kind}-{project}").touch()

    def catch(self):
        """None until a trap has been sprung."""
        for hold in set(self._folder.glob("*.held")) - self._seen:
            self._seen.add(hold)
            process, job = map(int, hold.stem.split("-"))
            return Held(psutil.Process(process), job, hold)
        return None

    def clear(self):
        """So that a test that has failed leaves no worker held."""
        for file in self._folder.iterdir():
            file.unlink()
