"""A run's place in one file, which a kill leaves either as it was or wholly replaced."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

FILE = "checkpoint.safetensors"

Groups = Mapping[str, Mapping[str, Tensor]]


def save(folder: Path, fingerprint: str, notes: Mapping[str, Any], groups: Groups) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {f"{group}/{name}": value for group in groups for name, value in groups[group].items()}
    partial = folder / f"{FILE}.partial"
    with partial.open("wb") as file:
        file.write(safetensors.torch.save(tensors, {"fingerprint": fingerprint, "notes": json.dumps(notes)}))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / FILE)


def load(folder: Path, fingerprint: str) -> tuple[dict[str, Any], Groups] | None:
    """None if there is no checkpoint, or a damaged one, or that of a run with another fingerprint."""
    groups: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(folder / FILE, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("fingerprint") != fingerprint:
                return None
            for key in file.offset_keys():
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except (FileNotFoundError, SafetensorError):
        return None
    return json.loads(metadata["notes"]), groups
