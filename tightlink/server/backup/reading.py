"""Opening a backup, and reading all of it once before anything is restored."""

import errno
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from django.db.migrations.loader import MigrationLoader
from pydantic import ValidationError

from modeling.errors import InputError
from modeling.progress import Progress
from tightlink.server.backup import layout

_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, KeyError, OSError)


@contextmanager
def checked_backup(path: Path, progress: Progress) -> Iterator[tuple[ZipFile, layout.Manifest]]:
    with path.open("rb") as file:
        try:
            zipped = ZipFile(file)
            manifest = _manifest(zipped, path)
            _read_through(zipped, manifest, progress)
        except InputError:
            raise
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno == errno.EIO:
                raise
            cause = str(error).splitlines()[0] if str(error) else "it ends too early"
            raise InputError(f"{path} is damaged, or is not a backup ({cause}).") from error
        yield zipped, manifest


def _manifest(zipped: ZipFile, path: Path) -> layout.Manifest:
    text = zipped.read(layout.MANIFEST)
    try:
        heading = layout.Heading.model_validate_json(text)
    except ValidationError as error:
        raise InputError(
            f"{path} was not made by `tightlink backup`. An archive is imported on the Projects page."
        ) from error
    if heading.version <= layout.VERSION:
        manifest = layout.Manifest.model_validate_json(text)
        if set(manifest.migrations) <= MigrationLoader(None).graph.nodes.keys():
            return manifest
    raise InputError(
        f"{path} was made by a later Tightlink ({heading.release}). Upgrade this one to restore it."
    )


def _read_through(zipped: ZipFile, manifest: layout.Manifest, progress: Progress) -> None:
    """The zip compares each member's checksum as its end is read."""
    for name, size in manifest.files.items():
        if name.startswith("/") or ".." in PurePosixPath(name).parts:
            raise ValueError(f"{name} lies outside the storage")
        if zipped.getinfo(layout.file_member(name)).file_size != size:
            raise ValueError(f"{name} has the wrong size")
    rows = {layout.table_member(label): table.rows for label, table in manifest.tables.items()}
    members = [zipped.getinfo(name) for name in [*rows, *map(layout.file_member, manifest.files)]]
    done, total = 0, sum(member.file_size for member in members)
    for member in members:
        lines = 0
        with zipped.open(member) as content:
            while block := content.read(2**20):
                lines += block.count(b"\n")
                done += len(block)
                progress("Checking the backup", done / total)
        if lines != rows.get(member.filename, lines):
            raise ValueError(f"{member.filename} has the wrong number of rows")
