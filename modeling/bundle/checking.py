"""Making sure that a bundle's files are whole, and are data alone, before any library reads them."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modeling.bundle.layout import ENCODER, MANIFEST, REQUIRED, TOKEN_MODEL, checksum, files_in

DATA_SUFFIXES = frozenset({".json", ".txt", ".jinja", ".model", ".safetensors"})
# A zip may unpack to this many times its size, and `SMALL_BYTES` more. Weights hardly shrink at all.
MAX_EXPANSION = 50
SMALL_BYTES = 16 * 2**20
MAX_MEMBERS = 1_000


def check_zip(members: Sequence[zipfile.ZipInfo], size: int) -> None:
    """Raises ValueError with the fault. Only with Deflate does zipfile keep to the sizes that are stated."""
    if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_EXPANSION * size + SMALL_BYTES:
        raise ValueError("it unpacks to far more than any bundle of its size")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("it uses an unusual compression: unpack it, or pack it again with Deflate")


def check_files(folder: Path, manifest: dict[str, Any]) -> None:
    """Raises ValueError with the fault. The encoder may have been taken out, but only as a whole."""
    files, listed = files_in(folder), manifest["files"]
    for name in sorted({*REQUIRED, *listed} - {MANIFEST}):
        if name not in files:
            if (folder / ENCODER).exists() or not name.startswith(f"{ENCODER}/"):
                raise ValueError(f"{name!r} is missing")
        elif checksum(files[name]) != listed[name]:
            raise ValueError(f"{name!r} has changed since it was saved")
    for name, file in files.items():
        if name.startswith((f"{ENCODER}/", f"{TOKEN_MODEL}/")) and file.suffix not in DATA_SUFFIXES:
            raise ValueError(f"{name!r} may hold or name code")
