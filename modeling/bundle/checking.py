"""Making sure that a bundle's files are whole, and are data alone, before any library reads them."""

import json
import re
from pathlib import Path
from typing import Any

from modeling.bundle.layout import ENCODER, MANIFEST, REQUIRED, TOKEN_MODEL, checksum, files_in

DATA_SUFFIXES = frozenset({".json", ".txt", ".jinja", ".model", ".safetensors"})
# The ways in which a model's configuration can have transformers fetch a kernel from the hub and run it.
_KERNEL_SETTING = re.compile(r'"(\w*_implementation\w*|quantization_config)": [^}]*?[/{]')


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
        if name.startswith((f"{ENCODER}/", f"{TOKEN_MODEL}/")) and not _is_data(file):
            raise ValueError(f"{name!r} may hold or name code")


def _is_data(file: Path) -> bool:
    if file.name == "config.json":
        return not _KERNEL_SETTING.search(json.dumps(json.loads(file.read_bytes())))
    return file.suffix in DATA_SUFFIXES
