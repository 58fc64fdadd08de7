"""A disk that a test can fill."""

import errno
import resource
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.faults.processes import processes_of


@contextmanager
def small_disk():
    """A file system of its own for a user who may mount one, and otherwise an ordinary folder."""
    with tempfile.TemporaryDirectory(prefix="tightlink-disk-") as folder:
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=400m,mode=700", "tmpfs", folder], capture_output=True
        )
        try:
            yield Path(folder)
        finally:
            if Path(folder).is_mount():
                subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def full(disk, site):
    """Gives a function that takes up whatever space has been freed since.

    Where no disk could be mounted, the site's processes are forbidden to write to any file instead.
    """
    if not disk.is_mount():
        try:
            _limit_files(site, 0)
            yield lambda: _limit_files(site, 0)
        finally:
            _limit_files(site, resource.RLIM_INFINITY)
        return

    with tempfile.TemporaryFile(dir=disk, buffering=0) as ballast:

        def fill():
            with pytest.raises(OSError) as stopped:
                while True:
                    ballast.write(bytes(2**20))
            assert stopped.value.errno == errno.ENOSPC

        fill()
        yield fill


def _limit_files(site, size):
    for process in processes_of(site):
        with suppress(psutil.NoSuchProcess):
            process.rlimit(psutil.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
