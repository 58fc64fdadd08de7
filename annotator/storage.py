"""The files that hosts share, in Django's default storage.

A stored file never changes. Its name holds its SHA-256, and every read checks that.
"""

import hashlib
import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO
from uuid import UUID

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from modeling.errors import InputError


class Damaged(InputError):
    """A stored file is missing, or is not what was saved."""


class SyncedFolder(FileSystemStorage):
    """Like S3, it shows a file only when that is whole and would survive a power cut."""

    def _save(self, name: str, content: IO[bytes]) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        try:
            with partial.open("wb") as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        for folder in Path(name).parents:
            descriptor = os.open(self.path(str(folder)), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def project_folder(key: UUID) -> str:
    return f"projects/{key.hex}"


def _digest(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while block := file.read(2**20):
        digest.update(block)
    file.seek(0)
    return digest.hexdigest()


def save(folder: str, title: str, content: bytes | Path | IO[bytes]) -> str:
    """Returns a name that no other file has. Put it in a row only after this has returned."""
    if isinstance(content, Path):
        with content.open("rb") as opened:
            return save(folder, title, opened)
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    return default_storage.save(f"{folder}/{secrets.token_hex(6)}-{_digest(file)}-{title}", File(file))


def _parts(name: str) -> list[str]:
    return name.rpartition("/")[2].split("-", 2)


def title_of(name: str) -> str:
    return _parts(name)[2]


def open_checked(name: str) -> IO[bytes]:
    with suppress(FileNotFoundError), ExitStack() as unless_sound:
        file = unless_sound.enter_context(default_storage.open(name))
        if _digest(file) == _parts(name)[1]:
            unless_sound.pop_all()
            return file
    raise Damaged(f"The stored file “{title_of(name)}” is damaged or missing.")


def read(name: str) -> bytes:
    with open_checked(name) as file:
        return file.read()


def fetch(name: str, path: Path) -> Path:
    """Copies a stored file to `path`, for code that needs one on this host."""
    with open_checked(name) as file, path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return path


def _listed(folder: str) -> tuple[list[str], list[str]]:
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def names(folder: str = "") -> Iterator[str]:
    """Every file under a folder, at any depth."""
    prefix = f"{folder}/" if folder else ""
    folders, files = _listed(folder)
    yield from (prefix + file for file in files)
    for inner in folders:
        yield from names(prefix + inner)


def delete(name: str) -> None:
    if name:
        default_storage.delete(name)


def delete_folder(folder: str) -> None:
    folders, files = _listed(folder)
    for inner in folders:
        delete_folder(f"{folder}/{inner}")
    for file in files:
        delete(f"{folder}/{file}")
    delete(folder)
