"""Reading an archive that nobody vouches for. No name in it is ever used as a path."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from annotator.archive import rows
from annotator.archive.tables import TABLES
from modeling.errors import InputError
from modeling.formats.faults import shown
from modeling.formats.limits import MAX_FILE_BYTES, MAX_FILES

# An archive may unpack to this many times its size, and `SMALL_BYTES` more.
MAX_EXPANSION = 50
SMALL_BYTES = 16 * 2**20
MAX_LINE_BYTES = MAX_FILE_BYTES
MAX_MANIFEST_BYTES = 2**20

_OWN_NAME = re.compile(r"manifest\.json|[a-z_]+\.jsonl|versions/([0-9]+\.safetensors)?")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OSError)
_ADVICE = "Make one with “Export the project” on a project’s Export page."
_NOT_OURS = f"This is not a project archive. {_ADVICE}"


def unpacks_too_far(members: Sequence[zipfile.ZipInfo], path: Path) -> bool:
    return sum(member.file_size for member in members) > MAX_EXPANSION * path.stat().st_size + SMALL_BYTES


def fault(table: str, line: int, cause: str) -> InputError:
    return InputError(f"The archive is damaged: in {rows.table_file(table)}, line {line}, {cause}.")


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"The file is not a whole zip archive. {_ADVICE}") from error


class Archive:
    """`counts` gives each table's number of lines."""

    def __init__(self, zipped: zipfile.ZipFile, path: Path) -> None:
        self._zipped = zipped
        members = zipped.infolist()
        if len(members) > MAX_FILES or unpacks_too_far(members, path):
            raise InputError(
                "The archive unpacks to far more than any project of its size, and was not read."
            )
        if any(m.flag_bits & 1 or m.compress_type not in (0, zipfile.ZIP_DEFLATED) for m in members):
            raise InputError("The archive has a password or an unusual compression. Upload it as exported.")
        manifest = self._manifest()
        if strangers := [name for name in zipped.namelist() if not _OWN_NAME.fullmatch(name)]:
            raise InputError(f"The archive holds {shown(strangers[0])}, which is no part of a project.")
        if manifest.version > rows.VERSION or manifest.tables.keys() - TABLES.keys():
            raise InputError("A newer Tightlink made this archive. Upgrade this one to import it.")
        self._upgrades = [rows.UPGRADES[version] for version in range(manifest.version, rows.VERSION)]
        self.counts = dict.fromkeys(TABLES, 0) | manifest.tables

    def _manifest(self) -> rows.Manifest:
        try:
            manifest = json.loads(self.read(rows.MANIFEST, MAX_MANIFEST_BYTES))
            if manifest["format"] == rows.FORMAT:
                return rows.Manifest.model_validate(manifest)
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise InputError(_NOT_OURS) from error
        raise InputError(_NOT_OURS)

    def _member(self, name: str) -> zipfile.ZipInfo:
        try:
            return self._zipped.getinfo(name)
        except KeyError:
            raise InputError(f"The archive is damaged: it lacks {name}.") from None

    def read(self, name: str, limit: int = 2**40) -> bytes:
        member = self._member(name)
        # Given a size, zipfile inflates no more than that, whatever the member really holds.
        with _unzipping(), self._zipped.open(member) as stream:
            return stream.read(min(member.file_size, limit) + 1)

    def rows(self, table: str) -> Iterator[tuple[int, Any]]:
        """Each line's number and its `Row`, whose pointers at other tables are within those."""
        line, count = 0, self.counts[table]
        if count:
            with _unzipping(), self._zipped.open(self._member(rows.table_file(table))) as stream:
                for line, text in enumerate(iter(partial(stream.readline, MAX_LINE_BYTES), b""), 1):
                    if line > count:
                        break
                    yield line, self._row(table, line, text)
        if line != count:
            raise fault(table, line, f"the table does not end with line {count}, as the manifest says")

    def _row(self, table: str, line: int, text: bytes) -> Any:
        try:
            record = json.loads(text)
            for upgrade in self._upgrades:
                record = upgrade(table, record)
            row = TABLES[table].row.model_validate(record)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "extra_forbidden":
                raise fault(table, line, f"{shown(first['loc'][-1])} is unknown to this Tightlink") from None
            column = shown(first["loc"][0]) if first["loc"] else "the line"
            cause = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise fault(table, line, f"{column} is wrong ({cause[:200]})") from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise fault(table, line, "the line is not a JSON object of this table") from None
        for column, target in TABLES[table].points_at.items():
            if (getattr(row, column) or 0) > self.counts[target]:
                raise fault(table, line, f"{shown(column)} points past the end of {rows.table_file(target)}")
        return row


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with _unzipping():
        zipped = zipfile.ZipFile(path)
    with zipped:
        yield Archive(zipped, path)
