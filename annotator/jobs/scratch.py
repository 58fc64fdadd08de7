"""Folders on this host for work in progress.

Each has a file lock, which the system frees if its process dies. That shows the death long before a lease
ends, though only to processes with the same data folder.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout


def folder_named(name: str) -> Path:
    return settings.DATA_DIR / "running" / name


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = folder_named(secrets.token_hex(16))
    with FileLock(folder.with_suffix(".lock"), thread_local=False):
        try:
            folder.mkdir()
            yield folder
        finally:
            remove(folder.name)


def is_abandoned(name: str) -> bool:
    """False too for a folder on another host, of which nothing can be known here."""
    folder = folder_named(name)
    try:
        if name and folder.is_dir():
            with FileLock(folder.with_suffix(".lock"), blocking=False):
                return folder.is_dir()
    except Timeout:
        pass
    return False


def abandoned() -> set[str]:
    return {path.name for path in folder_named("").glob("*") if is_abandoned(path.name)}


def remove(name: str) -> None:
    shutil.rmtree(folder_named(name), ignore_errors=True)
    folder_named(f"{name}.lock").unlink(missing_ok=True)
