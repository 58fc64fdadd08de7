"""The files of a bundle, and what writing and reading them have in common."""

import hashlib
from pathlib import Path

import numpy as np

FORMAT = "tightlink-bundle"
VERSION = 1

MANIFEST = "manifest.json"
CARD = "README.md"
ENTITIES = "entities.jsonl"
VECTORS = "vectors.safetensors"
MODEL = "model.safetensors"
DETECTION = "detection.json"
ENCODER = "encoder"
TOKEN_MODEL = "token-model"

REQUIRED = frozenset({MANIFEST, ENTITIES, VECTORS, MODEL, DETECTION})
OPTIONAL = frozenset({CARD, ENCODER, TOKEN_MODEL})


def checksum(file: Path) -> str:
    """Line ends in text do not count, because git changes them on Windows."""
    if file.suffix != ".safetensors":
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def files_in(folder: Path) -> dict[str, Path]:
    """By relative name, without the hidden files that file managers leave."""
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {name: path for name, path in files.items() if path.is_file() and "/." not in f"/{name}"}


def with_precision(arrays: dict[str, np.ndarray], dtype: type) -> dict[str, np.ndarray]:
    return {name: array.astype(dtype) if array.dtype.kind == "f" else array for name, array in arrays.items()}
