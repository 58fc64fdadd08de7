"""Vectors for texts, documents and knowledge bases, computed once and kept on disk."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from modeling.arrays import Floats, Ints, offsets_of
from modeling.candidates.full_forms import full_forms
from modeling.features.cache import VectorCache, default_cache_dir
from modeling.features.entity_texts import entity_texts
from modeling.progress import Progress, silent
from modeling.records import Document

if TYPE_CHECKING:
    from modeling.features.encoder import Encoder
    from modeling.kb import KnowledgeBase

# Part of every key: raise it whenever the encoder's chunking or pooling changes.
RECIPE = 1
# About a second or two of work on a CPU, which is what an interruption can lose.
BATCH_CHARACTERS = 30_000
KEY_BYTES = 16

Item = str | Document
# Given keys, it yields encoded items that may include some of them.
Source = Callable[[Collection[bytes]], Iterable[Mapping[bytes, bytes]]]


@dataclass(frozen=True)
class EntityVectors:
    """Unit vectors of `EntityTexts`. Aliases and passages are ragged lists, one for each entity."""

    names: Floats
    profiles: Floats
    aliases: Floats
    alias_offsets: Ints
    passages: Floats
    passage_offsets: Ints


class Embeddings:
    """The encoder is loaded, and torch imported, only for what is neither in the cache nor `elsewhere`.

    `owner` names a project, so that the cache can later forget what it alone used.
    """

    def __init__(
        self,
        encoder_name: str,
        device: str = "auto",
        cache_dir: Path | None = None,
        *,
        cached: bool = True,
        owner: bytes | None = None,
        elsewhere: Source = lambda keys: (),
    ) -> None:
        self.encoder_name = encoder_name
        self.cached = cached
        self.device = device
        self._cache = VectorCache(cache_dir or default_cache_dir(), owner) if cached else None
        self._elsewhere = elsewhere
        self._identity = f"{RECIPE}:{_identity(encoder_name) if cached else ''}:".encode()

    @cached_property
    def encoder(self) -> "Encoder":
        from modeling.features.encoder import Encoder

        return Encoder(self.encoder_name, self.device)

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        """(texts, size)"""
        return _vectors(b"".join(self._fetch(texts, progress)), len(texts))

    def documents(self, documents: Sequence[Document]) -> list[Floats]:
        """See `Encoder.documents`."""
        values = zip(self._fetch(documents, silent), documents, strict=True)
        return [_vectors(value, 1 + 2 * len(document.spans)) for value, document in values]

    def entities(self, kb: "KnowledgeBase", progress: Progress = silent) -> EntityVectors:
        texts = entity_texts(kb.entities)
        alias_offsets = offsets_of(map(len, texts.aliases))
        passage_offsets = offsets_of(map(len, texts.passages))
        cuts = np.cumsum([len(kb), len(kb), alias_offsets[-1]])
        names, profiles, aliases, passages = np.split(self.texts(texts.flat(), progress), cuts)
        return EntityVectors(names, profiles, aliases, alias_offsets, passages, passage_offsets)

    def warm(
        self, kb: "KnowledgeBase | None", documents: Iterable[Document], *, progress: Progress = silent
    ) -> None:
        """Encode what the cache lacks."""
        items = self.items(kb, documents)
        missing = self.uncached(items)
        total, left = sum(map(_length, items.values())), sum(map(_length, missing.values()))
        for batch in self._obtain(missing):
            left -= sum(_length(missing[key]) for key in batch)
            progress("Encoding", 1 - left / total)

    def uncached(self, items: Mapping[bytes, Item]) -> dict[bytes, Item]:
        assert self._cache, "there is no cache"
        present = self._cache.present(list(items))
        return {key: item for key, item in items.items() if key not in present}

    def values(self, items: Sequence[Item], progress: Progress = silent) -> dict[bytes, bytes]:
        """The encoded items by their keys, as the cache holds them."""
        return dict(zip(map(self._key, items), self._fetch(items, progress), strict=True))

    def items(self, kb: "KnowledgeBase | None", documents: Iterable[Document]) -> dict[bytes, Item]:
        """By its cache key, everything that a project with this KB and these documents uses."""
        items: list[Item] = [*entity_texts(kb.entities if kb else ()).flat()]
        for document in documents:
            if document.mentions:
                items += [document, *document.surfaces, *full_forms(document)]
        return {self._key(item): item for item in items}

    def _key(self, item: Item) -> bytes:
        content = f"text:{item}" if isinstance(item, str) else f"{[s[1:] for s in item.spans]}:{item.text}"
        return hashlib.blake2b(self._identity + content.encode(), digest_size=KEY_BYTES).digest()

    def _fetch(self, items: Sequence[Item], progress: Progress) -> list[bytes]:
        keys = [self._key(item) for item in items]
        values = self._cache.read(keys) if self._cache else {}
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in values}
        done = 0
        for batch in self._obtain(missing):
            values |= batch
            done += len(batch)
            progress("Encoding", done / len(missing))
        return [values[key] for key in keys]

    def _obtain(self, items: Mapping[bytes, Item]) -> Iterator[dict[bytes, bytes]]:
        left = dict(items)
        for found in self._elsewhere(items) if items else ():
            if self._cache:
                self._cache.write(found)
            yield {key: found[key] for key in found if left.pop(key, None) is not None}
        yield from self._encode(left)

    def _encode(self, items: Mapping[bytes, Item]) -> Iterator[dict[bytes, bytes]]:
        """Batches of encoded items, each stored before it is yielded.

        Vectors are rounded to half precision whether or not they are stored, so a cache changes no result.
        """
        texts = {key: item for key, item in items.items() if isinstance(item, str)}
        documents = {key: item for key, item in items.items() if isinstance(item, Document)}
        for keys in batches(texts, BATCH_CHARACTERS):
            yield self._store(keys, self.encoder.texts([texts[key] for key in keys]))
        for keys in batches(documents, BATCH_CHARACTERS):
            yield self._store(keys, self.encoder.documents([documents[key] for key in keys]))

    def _store(self, keys: list[bytes], vectors: Iterable[Floats]) -> dict[bytes, bytes]:
        values = {key: array.astype("<f2").tobytes() for key, array in zip(keys, vectors, strict=True)}
        if self._cache:
            self._cache.write(values)
        return values


def _identity(encoder_name: str) -> str:
    """A hub model is known by its name, and a folder by its contents, which may be overwritten."""
    if not Path(encoder_name).is_dir():
        return encoder_name
    digest = hashlib.sha256()
    for path in sorted(Path(encoder_name).iterdir()):
        if path.suffix in {".json", ".txt", ".model", ".safetensors", ".bin"}:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _length(item: Item) -> int:
    return 8 + len(item if isinstance(item, str) else item.text)


def batches(items: Mapping[bytes, Item], characters: int) -> Iterator[list[bytes]]:
    """The keys of items of like length, about so many characters at a time."""
    batch, size = [], 0
    for key in sorted(items, key=lambda key: _length(items[key])):
        batch.append(key)
        size += _length(items[key])
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _vectors(value: bytes, rows: int) -> Floats:
    return np.frombuffer(value, "<f2").astype(np.float32).reshape(rows, len(value) // (2 * max(rows, 1)))
