"""Linking text with an exported linker."""

import operator
import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from modeling.card import Card
from modeling.errors import InputError
from modeling.records import Document, Entity, Mention, RankedEntity

if TYPE_CHECKING:
    from modeling.bundle import Bundle

Spans = Iterable[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Link:
    """A mention at `text[start:end]`. `entity` is None when it is not in the knowledge base."""

    start: int
    end: int
    entity: str | None
    confidence: float
    candidates: tuple[RankedEntity, ...]


class Linker:
    """What `load` returns. Threads may share one: they take turns, a batch at a time."""

    def __init__(self, bundle: "Bundle") -> None:
        self._bundle = bundle
        self._turn = threading.Lock()

    @property
    def card(self) -> Card:
        return self._bundle.card

    @cached_property
    def entities(self) -> Mapping[str, Entity]:
        """The knowledge base, by id."""
        return MappingProxyType({entity.id: entity for entity in self._bundle.linker.kb.entities})

    def find(self, text: str) -> list[tuple[int, int]]:
        """The (start, end) of each mention that the bundle's detection finds, in order."""
        text, _ = _checked(text, None)
        with self._turn:
            return [(mention.start, mention.end) for mention in self._bundle.detector.find(text)]

    def link(self, text: str, spans: Spans | None = None) -> list[Link]:
        """Link these (start, end) spans, in order, or else the mentions that are found in the text."""
        return self._link([_checked(text, spans)])[0]

    def link_many(
        self, texts: Iterable[str | tuple[str, Spans | None]], *, batch_size: int = 64
    ) -> Iterator[list[Link]]:
        """What `link` gives for each text or (text, spans), in order. It reads one batch ahead."""
        if isinstance(texts, str):
            raise InputError("link_many takes a list of texts; for one text, use link.")
        if batch_size < 1:
            raise InputError("The batch size must be at least 1.")
        checked = (_checked_item(number, item) for number, item in enumerate(texts))
        batches = iter(lambda: list(islice(checked, batch_size)), [])
        return (links for batch in batches for links in self._link(batch))

    def _link(self, batch: Sequence[tuple[str, list[tuple[int, int]] | None]]) -> list[list[Link]]:
        documents = [
            Document(
                str(n), text, None if spans is None else tuple(Mention(*s) for s in dict.fromkeys(spans))
            )
            for n, (text, spans) in enumerate(batch)
        ]
        with self._turn:
            linked = list(self._bundle.link(documents))
        results = []
        for (_, spans), (document, predictions) in zip(batch, linked, strict=True):
            links = {
                (start, end): Link(start, end, p.entity, p.confidence, p.candidates)
                for (_, start, end), p in zip(document.spans, predictions, strict=True)
            }
            results.append([links[span] for span in (links if spans is None else spans)])
        return results


def load(path: str | os.PathLike[str], *, encoder: str = "", device: str = "auto") -> Linker:
    """Open a bundle, as a folder or a zip. `encoder` says where the encoder is, if it was left out."""
    # The numeric libraries take seconds to import, which `tightlink --help` should not pay.
    from modeling.bundle import Bundle

    return Linker(Bundle(Path(path).expanduser(), encoder=encoder, device=device))


def _checked_item(
    number: int, item: str | tuple[str, Spans | None]
) -> tuple[str, list[tuple[int, int]] | None]:
    try:
        if isinstance(item, tuple | list) and len(item) == 2:
            return _checked(*item)
        return _checked(item, None)
    except InputError as error:
        raise InputError(f"At index {number}: {error}") from None


def _checked(text: object, spans: Spans | None) -> tuple[str, list[tuple[int, int]] | None]:
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, and is a {type(text).__name__}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The text has half of a surrogate pair at offset {error.start}.") from None
    return text, None if spans is None else [_checked_span(span, text) for span in spans]


def _checked_span(span: tuple[int, int], text: str) -> tuple[int, int]:
    try:
        start, end = map(operator.index, span)
    except (TypeError, ValueError):
        raise InputError(f"The span {span!r} is not a pair of whole numbers, start and end.") from None
    if not 0 <= start < end <= len(text):
        raise InputError(f"The span {span!r} is empty or outside the text of {len(text)} characters.")
    return start, end
