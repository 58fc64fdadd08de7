"""The files behind a path: one file, or those of a zip or a folder, unpacked within the limits."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from modeling.errors import InputError
from modeling.formats.faults import quoted_cause, shown
from modeling.formats.limits import MAX_FILE_BYTES, MAX_FILES

STANDOFF = (".ann", ".a1", ".a2")
"""Annotations that lie beside their text."""

_TOO_LARGE = f"the file is larger than the limit, {MAX_FILE_BYTES // 2**20} MB unpacked"
_LITTER = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def files_at(path: Path, name: str) -> tuple[dict[str, bytes], bool]:
    """Each file's content by its name, and whether they are the members of an archive or folder."""
    try:
        if path.is_dir():
            return _unpacked(_folder(path)), True
        own_name = Path(name).name
        files = _unpacked([(own_name, _content(path))])
        [data] = files.values()
        if data.startswith(b"PK\x05\x06") or (is_zip(data) and not _is_office(data)):
            return _unpacked(_members(data)), True
        if own_name == path.name:
            files |= _unpacked((other.name, _content(other)) for other in _companions(path))
        return files, len(files) > 1
    except FileNotFoundError:
        raise InputError("the file does not exist") from None
    except OSError as error:
        raise InputError(f"the file cannot be read ({error.strerror})") from None


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """An archive whose stated sizes are within the limits. Read its members with `unzipped`."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check_count(len(members))
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise InputError(_TOO_LARGE)
            if any(member.flag_bits & 1 for member in members):
                raise InputError("the zip archive has a password: pack it again without one")
            if any(member.compress_type not in (0, zipfile.ZIP_DEFLATED) for member in members):
                raise InputError("the zip archive uses an unusual compression: pack it again with Deflate")
            yield archive
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"the file is not a whole zip archive: {quoted_cause(error)}") from None


def unzipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Not archive.read(), which inflates all that there is before it believes the stated size.
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def zip_holds(data: bytes, name: str) -> bool:
    if not is_zip(data):
        return False
    with open_zip(data) as archive:
        return name in archive.namelist()


def _is_office(data: bytes) -> bool:
    return zip_holds(data, "[Content_Types].xml") or zip_holds(data, "mimetype")


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"there are more files than the limit, {MAX_FILES:,}")


def _content(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(_TOO_LARGE)
    with path.open("rb") as stream:
        return stream.read() if path.is_file() else stream.read(MAX_FILE_BYTES + 1)


def _companions(path: Path) -> list[Path]:
    family = (".txt", *STANDOFF)
    others = [path.with_suffix(suffix) for suffix in family] if path.suffix in family else []
    return [other for other in others if other != path and other.is_file()]


def _folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    paths = {}
    for path in folder.rglob("*"):
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
        if not _LITTER.search(name) and path.is_file():
            paths[name] = path
            _check_count(len(paths))
    for name in sorted(paths):
        yield name, _content(paths[name])


def _members(data: bytes) -> Iterator[tuple[str, bytes]]:
    with open_zip(data) as archive:
        named = [(_name(member), member) for member in archive.infolist()]
        named = [(name, member) for name, member in named if name[-1:] != "/" and not _LITTER.search(name)]
        # A zipped folder gives the same ids as the folder itself.
        tops = {name.partition("/")[0] if "/" in name else "" for name, _ in named}
        top = f"{tops.pop()}/" if len(tops) == 1 else ""
        for name, member in sorted(named, key=lambda pair: pair[0]):
            yield name.removeprefix(top), unzipped(archive, member)


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/")


def _unpacked(files: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    unpacked, room = {}, MAX_FILE_BYTES
    for name, data in files:
        if data.startswith(b"\x1f\x8b"):
            try:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(room + 1)
            except _DAMAGE:
                raise InputError("the file is not a whole gzip archive") from None
        if PurePosixPath(name).suffix.lower() == ".gz":
            name = name[:-3]
        if (room := room - len(data)) < 0:
            raise InputError(_TOO_LARGE)
        if name in unpacked:
            raise InputError(f"two files are named {shown(name)}")
        unpacked[name] = data
    return unpacked
