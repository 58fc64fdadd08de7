"""Opening a bundle, and linking documents with it."""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from modeling.bundle import layout
from modeling.bundle.checking import check_files, check_zip
from modeling.candidates.detection import Detector
from modeling.candidates.detection_settings import DetectionSettings
from modeling.card import Card
from modeling.corpus import Corpus, batches
from modeling.errors import InputError
from modeling.features.embeddings import Embeddings, EntityVectors
from modeling.features.featurizer import Featurizer
from modeling.formats import read_kb
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.records import Document, Prediction, spans_of

DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, SafetensorError),
)


class Bundle:
    """A loaded bundle. It writes nothing that lasts: the documents that it links are not cached."""

    def __init__(self, path: Path, *, encoder: str = "", device: str = "auto") -> None:
        if not path.exists():
            raise InputError(f"{path}: there is no such bundle.")
        self._device = device
        try:
            self.folder = path.resolve() if path.is_dir() else self._unpack(path)
            manifest = _manifest(self.folder)
            if not (newer := manifest["version"] > layout.VERSION):
                vectors = self._read(manifest)
        except DAMAGE as error:
            cause = " ".join(str(error).split()).rstrip(".")[:200]
            raise InputError(f"{path} is not a Tightlink bundle, or is damaged ({cause}).") from error
        if newer:
            raise InputError(
                f"{path} has format version {manifest['version']}; upgrade Tightlink to open it."
            )

        settings, kb, included = self.linker.settings, self.linker.kb, self.folder / layout.ENCODER
        own = str(included) if included.is_dir() else settings.encoder_name
        embeddings = Embeddings(encoder or own, device, cached=False)
        # Many encoders share a size, so one stored vector is computed again to tell them apart.
        (probe,), stored = embeddings.texts([kb.entities[0].name]), vectors.names[0]
        if probe.shape != stored.shape or not np.allclose(probe, stored, atol=0.01):
            raise InputError(
                f"{path} was trained with the encoder {settings.encoder_name!r}, "
                f"and {embeddings.encoder_name!r} gives other vectors."
            )
        self._featurizer = Featurizer(kb, embeddings, retrieve=settings.retrieve, entity_vectors=vectors)

    @cached_property
    def detector(self) -> Detector:
        model = str(self.folder / layout.TOKEN_MODEL) if self.detection.model else ""
        return Detector(self.linker.kb.entities, replace(self.detection, model=model), self._device)

    def corpus(self, documents: Sequence[Document]) -> Corpus:
        return Corpus(self.linker.kb, documents, None, featurizer=self._featurizer)

    def link(self, documents: Iterable[Document]) -> Iterator[tuple[Document, list[Prediction]]]:
        """Each document, with its mentions detected if it had none, and a prediction for each mention."""
        completed = (
            replace(d, mentions=self.detector.find(d.text)) if d.mentions is None else d for d in documents
        )
        for batch in batches(completed):
            predictions = iter(self.linker.predict(self.corpus(batch), spans_of(batch)))
            for document in batch:
                yield document, [next(predictions) for _ in document.spans]

    def _unpack(self, path: Path) -> Path:
        self._unpacked = tempfile.TemporaryDirectory(prefix="tightlink-", ignore_cleanup_errors=True)
        with zipfile.ZipFile(path) as archive:
            check_zip(archive.infolist(), path.stat().st_size)
            # This keeps every name within the folder, and writes a link as a plain file.
            archive.extractall(self._unpacked.name)
        # A bundle folder that someone zipped has its files one level down.
        root = Path(self._unpacked.name)
        return next((manifest.parent for manifest in root.glob(f"*/{layout.MANIFEST}")), root)

    def _read(self, manifest: dict[str, Any]) -> EntityVectors:
        folder = self.folder
        check_files(folder, manifest)
        self.card = Card.from_json(manifest)
        self.detection = DetectionSettings.from_json(json.loads((folder / layout.DETECTION).read_bytes()))
        kb = KnowledgeBase(read_kb(folder / layout.ENTITIES, name=layout.ENTITIES), self.card.language)
        self.linker = Linker.from_bytes((folder / layout.MODEL).read_bytes(), kb)
        arrays = safetensors.numpy.load_file(folder / layout.VECTORS)
        vectors = EntityVectors(**layout.with_precision(arrays, np.float32))
        if len(vectors.names) != len(kb):
            raise ValueError(f"it has {len(kb)} entities and vectors for {len(vectors.names)}")
        return vectors


def _manifest(folder: Path) -> dict[str, Any]:
    file = folder / layout.MANIFEST
    manifest = json.loads(file.read_bytes()) if file.is_file() else None
    if not isinstance(manifest, dict) or manifest.get("format") != layout.FORMAT:
        raise ValueError(f"it has no {layout.MANIFEST} of Tightlink's")
    return manifest
