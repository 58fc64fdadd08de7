"""An exported linker: a folder or zip of JSON and safetensors, which runs no code when it is opened."""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from modeling.candidates.detection import Detector
from modeling.corpus import Corpus, batches
from modeling.errors import InputError
from modeling.features.embeddings import Embeddings, EntityVectors
from modeling.features.featurizer import Featurizer
from modeling.formats import entity_json, read_kb, write_lines
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.progress import Progress, silent
from modeling.records import Document, Prediction, spans_of

FORMAT = "tightlink-bundle"
VERSION = 1
MANIFEST, ENTITIES, VECTORS, MODEL, ENCODER = (
    "manifest.json",
    "entities.jsonl",
    "vectors.safetensors",
    "model.safetensors",
    "encoder",
)
LARGEST_UNPACKED = 20 * 2**30


class Bundle:
    """A loaded bundle. It writes nothing that lasts: the documents that it links are not cached."""

    def __init__(self, path: Path, *, encoder: str = "", device: str = "auto") -> None:
        if not path.exists():
            raise InputError(f"{path}: there is no such bundle.")
        try:
            folder = path if path.is_dir() else self._unpack(path)
            _check_manifest(folder, path)
            self.linker, vectors = _read(folder)
        except InputError:
            raise
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            zipfile.BadZipFile,
            zlib.error,
            SafetensorError,
        ) as e:
            raise InputError(f"{path} is not a Tightlink bundle, or is damaged ({e}).") from e
        settings, kb = self.linker.settings, self.linker.kb
        own = str(folder / ENCODER) if (folder / ENCODER).is_dir() else settings.encoder_name
        embeddings = Embeddings(encoder or own, device, cached=False)
        # Many encoders share a size, so one stored vector is computed again to tell them apart.
        (probe,), stored = embeddings.texts([kb.entities[0].name]), vectors.names[0]
        if probe.shape != stored.shape or not np.allclose(probe, stored, atol=0.01):
            raise InputError(
                f"{path} was trained with the encoder {settings.encoder_name!r}, "
                f"and {embeddings.encoder_name!r} gives other vectors."
            )
        self._featurizer = Featurizer(kb, embeddings, retrieve=settings.retrieve, entity_vectors=vectors)
        self._detector: Detector | None = None

    def corpus(self, documents: Sequence[Document]) -> Corpus:
        return Corpus(self.linker.kb, documents, None, featurizer=self._featurizer)

    def link(self, documents: Sequence[Document]) -> Iterator[tuple[Document, list[Prediction]]]:
        """Each document, with its mentions detected if it had none, and a prediction for each mention."""
        if any(document.mentions is None for document in documents):
            self._detector = self._detector or Detector(self.linker.kb.entities)
            documents = self._detector.complete(documents)
        for batch in batches(documents):
            predictions = iter(self.linker.predict(self.corpus(batch), spans_of(batch)))
            for document in batch:
                yield document, [next(predictions) for _ in document.spans]

    def _unpack(self, path: Path) -> Path:
        self._unpacked = tempfile.TemporaryDirectory(prefix="tightlink-", ignore_cleanup_errors=True)
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise InputError(f"{path} unpacks to more than {LARGEST_UNPACKED // 2**30} GB.")
            archive.extractall(self._unpacked.name)
        # A bundle folder that someone zipped has its files one level down.
        root = Path(self._unpacked.name)
        return next((manifest.parent for manifest in root.glob(f"*/{MANIFEST}")), root)


def check_destination(path: Path) -> None:
    """Saving replaces an earlier bundle, but never anything else of the user's."""
    if not path.exists():
        return
    ours = {MANIFEST, ENTITIES, VECTORS, MODEL, ENCODER}
    names = None
    if path.suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = {name.split("/")[0] for name in archive.namelist()}
    elif path.suffix != ".zip" and path.is_dir():
        names = {child.name for child in path.iterdir()}
    if names is None or (names and not ours - {ENCODER} <= names <= ours):
        raise InputError(f"{path} already holds something other than a bundle; choose another place.")


def save_bundle(
    path: Path,
    linker: Linker,
    embeddings: Embeddings,
    *,
    include_encoder: bool = True,
    progress: Progress = silent,
) -> None:
    """A zip if the path ends in .zip, else a folder. It is written beside the path and renamed into place."""
    check_destination(path)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as scratch:
        folder = Path(scratch) / "bundle"
        folder.mkdir()
        _write(folder, linker, embeddings.entities(linker.kb, progress))
        if include_encoder:
            progress("Copying the encoder", 0.5)
            embeddings.encoder.save(folder / ENCODER)
        if path.suffix == ".zip":
            progress("Packing", 0.8)
            _zip(folder).replace(path)
        else:
            if path.exists():
                path.rename(Path(scratch) / "replaced")
            folder.rename(path)


def _write(folder: Path, linker: Linker, vectors: EntityVectors) -> None:
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "model": linker.settings.model,
        "labels": linker.labels,
        "entities": len(linker.kb),
        "encoder": linker.settings.encoder_name,
        "language": linker.settings.language,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    with (folder / ENTITIES).open("w", encoding="utf-8") as stream:
        write_lines(map(entity_json, linker.kb.entities), stream)
    (folder / MODEL).write_bytes(linker.to_bytes())
    arrays = {field.name: getattr(vectors, field.name) for field in fields(vectors)}
    (folder / VECTORS).write_bytes(safetensors.numpy.save(_with_precision(arrays, np.float16)))


def _read(folder: Path) -> tuple[Linker, EntityVectors]:
    language = json.loads((folder / MANIFEST).read_bytes())["language"]
    try:
        kb = KnowledgeBase(read_kb(folder / ENTITIES, name=ENTITIES), language)
    except InputError as error:
        raise ValueError(error) from error
    vectors = EntityVectors(**_with_precision(safetensors.numpy.load_file(folder / VECTORS), np.float32))
    if len(vectors.names) != len(kb):
        raise ValueError(f"it has {len(kb)} entities and vectors for {len(vectors.names)}")
    return Linker.from_bytes((folder / MODEL).read_bytes(), kb), vectors


def _check_manifest(folder: Path, path: Path) -> None:
    manifest = json.loads((folder / MANIFEST).read_bytes()) if (folder / MANIFEST).is_file() else None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError(f"{path} is not a Tightlink bundle: it has no {MANIFEST} that says so.")
    if manifest["version"] > VERSION:
        raise InputError(f"{path} has format version {manifest['version']}; upgrade Tightlink to open it.")


def _with_precision(arrays: dict[str, np.ndarray], dtype: type) -> dict[str, np.ndarray]:
    return {name: array.astype(dtype) if array.dtype.kind == "f" else array for name, array in arrays.items()}


def _zip(folder: Path) -> Path:
    """Weights are stored as they are: deflating them takes many seconds and saves almost nothing."""
    target = folder.with_suffix(".zip")
    with zipfile.ZipFile(target, "w") as archive:
        for file in sorted(path for path in folder.rglob("*") if path.is_file()):
            method = zipfile.ZIP_STORED if file.suffix == ".safetensors" else zipfile.ZIP_DEFLATED
            archive.write(file, file.relative_to(folder), method)
    return target
