"""Linking text with an exported linker."""

import operator
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from modeling.errors import InputError
from modeling.records import Document, Mention, RankedEntity

if TYPE_CHECKING:
    from modeling.bundle import Bundle


@dataclass(frozen=True, slots=True)
class Link:
    """A mention at `text[start:end]`. `entity` is None when it is not in the knowledge base."""

    start: int
    end: int
    entity: str | None
    confidence: float
    candidates: tuple[RankedEntity, ...]


class Linker:
    """What `load` returns. Use one from one thread at a time."""

    def __init__(self, bundle: "Bundle") -> None:
        self._bundle = bundle

    def link(self, text: str, spans: Iterable[tuple[int, int]] | None = None) -> list[Link]:
        """Link these (start, end) spans, in order, or else the knowledge base's names found in the text."""
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"The text has half of a surrogate pair at offset {error.start}.") from None
        wanted = None if spans is None else [_checked(span, text) for span in spans]
        mentions = None if wanted is None else tuple(Mention(*span) for span in dict.fromkeys(wanted))
        ((document, predictions),) = self._bundle.link([Document("", text, mentions)])
        links = {
            (start, end): Link(start, end, p.entity, p.confidence, p.candidates)
            for (_, start, end), p in zip(document.spans, predictions, strict=True)
        }
        return [links[span] for span in (links if wanted is None else wanted)]


def load(path: str | os.PathLike[str], *, encoder: str = "", device: str = "auto") -> Linker:
    """Open a bundle, as a folder or a zip. `encoder` says where the encoder is, if it was left out."""
    # The numeric libraries take seconds to import, which `tightlink --help` should not pay.
    from modeling.bundle import Bundle

    return Linker(Bundle(Path(path).expanduser(), encoder=encoder, device=device))


def _checked(span: tuple[int, int], text: str) -> tuple[int, int]:
    try:
        start, end = map(operator.index, span)
    except (TypeError, ValueError):
        raise InputError(f"The span {span!r} is not a pair of whole numbers, start and end.") from None
    if not 0 <= start < end <= len(text):
        raise InputError(f"The span {span!r} is empty or outside the text of {len(text)} characters.")
    return start, end
