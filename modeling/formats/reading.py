"""Opens a user's file, hands it to its format, and checks what only the whole file can show."""

import gzip
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from modeling.errors import InputError
from modeling.formats.faults import LineError, shown
from modeling.formats.limits import MAX_FILE_BYTES
from modeling.formats.parsing import Rules
from modeling.formats.registry import format_of
from modeling.records import Document, Entity, Role

Record = TypeVar("Record", Entity, Document)


def read_kb(path: Path, *, name: str | None = None) -> list[Entity]:
    """`name` stands for the file in messages and chooses the format; it defaults to the path."""
    name = name or str(path)
    with _in_file(name):
        data = _content(path, name)
        return _collect(format_of(name).entities(data), "entities", taken=())


def read_documents(
    path: Path,
    *,
    name: str | None = None,
    known: Container[str] | None = None,
    role: Role | None = None,
    taken: Container[str] = (),
    labels: bool = True,
) -> list[Document]:
    """The documents of a file, in its order.

    Labels and candidates must be among the `known` entity ids, and document ids must not be `taken`.
    `role` is for documents that state none. With `labels=False`, labels are neither read nor checked
    and stay in `Mention.extra`.
    """
    name = name or str(path)
    with _in_file(name):
        data = _content(path, name)
        return _collect(
            format_of(name).documents(data, Rules(known, role or "pool", labels)), "documents", taken
        )


@contextmanager
def _in_file(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}{',' if isinstance(error, LineError) else ':'} {error}") from None


def _content(path: Path, name: str) -> bytes:
    too_large = InputError(f"the file is larger than the limit, {MAX_FILE_BYTES // 2**20} MB")
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large
        with gzip.open(path) if name.lower().endswith(".gz") else path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError("the file does not exist") from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError("the file is not a whole gzip archive") from None
    except OSError as error:
        raise InputError(f"the file cannot be read ({error.strerror})") from None
    if len(data) > MAX_FILE_BYTES:
        raise too_large
    return data


def _collect(numbered: Iterable[tuple[int, Record]], plural: str, taken: Container[str]) -> list[Record]:
    lines: dict[str, int] = {}
    records = []
    for line, record in numbered:
        if record.id in lines:
            raise LineError(line, f"the id {shown(record.id)} is a duplicate of line {lines[record.id]}")
        if record.id in taken:
            raise LineError(line, f"the id {shown(record.id)} is a duplicate: it is already in the project")
        lines[record.id] = line
        records.append(record)
    if not records:
        raise InputError(f"the file is empty: it holds no {plural}")
    return records
