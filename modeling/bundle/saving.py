"""Writing a bundle."""

import json
import tempfile
import zipfile
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np
import safetensors.numpy

from modeling.bundle import layout
from modeling.candidates.detection_settings import DetectionSettings
from modeling.card import Accuracy, Card, markdown
from modeling.errors import InputError
from modeling.features.embeddings import Embeddings, EntityVectors
from modeling.formats import entity_json, write_lines
from modeling.linker import Linker
from modeling.progress import Progress, silent


def check_destination(path: Path) -> None:
    """Saving replaces an earlier bundle, but never anything else of the user's."""
    if not path.exists():
        return
    names = None
    if path.suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = {name.split("/")[0] for name in archive.namelist()}
    elif path.suffix != ".zip" and path.is_dir():
        names = {child.name for child in path.iterdir()}
    if names is None or (names and names - layout.OPTIONAL != layout.REQUIRED):
        raise InputError(f"{path} already holds something other than a bundle; choose another place.")


def save_bundle(
    path: Path,
    linker: Linker,
    embeddings: Embeddings,
    *,
    include_encoder: bool = True,
    detection: DetectionSettings | None = None,
    name: str = "Tightlink linker",
    accuracy: Accuracy | None = None,
    threshold: float | None = None,
    progress: Progress = silent,
) -> None:
    """A zip if the path ends in .zip, else a folder. It is written beside the path and renamed into place."""
    check_destination(path)
    settings = linker.settings
    counts = linker.labels, len(linker.kb)
    card = Card(name, settings.model, *counts, settings.encoder_name, settings.language, accuracy, threshold)
    detection = detection or DetectionSettings()
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        _write_detection(folder, detection, progress)
        _write_linker(folder, linker, embeddings.entities(linker.kb, progress))
        if include_encoder:
            progress("Copying the encoder", 0.5)
            embeddings.encoder.save(folder / layout.ENCODER)
        files = {name: layout.checksum(file) for name, file in layout.files_in(folder).items()}
        manifest = {"format": layout.FORMAT, "version": layout.VERSION, **asdict(card), "files": files}
        _write_json(folder / layout.MANIFEST, manifest)
        readme = markdown(card, has_encoder=include_encoder, detection=_in_words(detection))
        (folder / layout.CARD).write_text(readme, encoding="utf-8")
        if path.suffix == ".zip":
            progress("Packing", 0.8)
            _zip(folder).replace(path)
        else:
            if path.exists():
                path.rename(Path(scratch) / "replaced")
            folder.rename(path)


def _write_detection(folder: Path, detection: DetectionSettings, progress: Progress) -> None:
    _write_json(folder / layout.DETECTION, asdict(detection))
    if detection.model:
        from modeling.candidates.token_model import TokenModel

        progress("Copying the detection model", 0.1)
        TokenModel(detection.model, detection.model_types, "cpu").save(folder / layout.TOKEN_MODEL)


def _in_words(detection: DetectionSettings) -> str:
    ways = {
        "the knowledge base's names and aliases": detection.aliases,
        f"strings that were linked in labels ({len(detection.linked):,})": detection.linked,
        f"the model {detection.model}": detection.model,
    }
    return "; ".join(way for way, used in ways.items() if used) or "nothing: give their spans"


def _write_linker(folder: Path, linker: Linker, vectors: EntityVectors) -> None:
    with (folder / layout.ENTITIES).open("w", encoding="utf-8") as stream:
        write_lines(map(entity_json, linker.kb.entities), stream)
    (folder / layout.MODEL).write_bytes(linker.to_bytes())
    arrays = {field.name: getattr(vectors, field.name) for field in fields(vectors)}
    (folder / layout.VECTORS).write_bytes(safetensors.numpy.save(layout.with_precision(arrays, np.float16)))


def _write_json(file: Path, content: object) -> None:
    file.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def _zip(folder: Path) -> Path:
    """Weights are stored as they are: deflating them takes many seconds and saves almost nothing."""
    target = folder.with_suffix(".zip")
    with zipfile.ZipFile(target, "w") as archive:
        for name, file in layout.files_in(folder).items():
            method = zipfile.ZIP_STORED if file.suffix == ".safetensors" else zipfile.ZIP_DEFLATED
            archive.write(file, name, method)
    return target
