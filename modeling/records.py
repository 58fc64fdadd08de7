"""The records that every part of Tightlink exchanges. Offsets count code points, end exclusive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Role = Literal["pool", "audit", "test"]


@dataclass(frozen=True, slots=True)
class Entity:
    id: str
    name: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    popularity: float | None = None
    proposed: bool = False


@dataclass(frozen=True, slots=True)
class Candidate:
    """A candidate that came with the user's documents."""

    id: str
    prior: float | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """What a mention names: some entities, none that the KB holds, or nothing at all (`rejected`)."""

    entities: tuple[str, ...] = ()
    rejected: bool = False


NIL = Label()
NOT_A_MENTION = Label(rejected=True)


@dataclass(frozen=True, slots=True)
class Mention:
    """`label` is None when unlabelled, and `candidates` is None when they are to be retrieved."""

    start: int
    end: int
    label: Label | None = None
    candidates: tuple[Candidate, ...] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


class Span(NamedTuple):
    """Where a mention stands, which is also what identifies it."""

    document: str
    start: int
    end: int


Labels = Mapping[Span, Label]


@dataclass(frozen=True, slots=True)
class Document:
    """`mentions` is None until they have been detected. `extra` keeps the keys that Tightlink ignores."""

    id: str
    text: str
    mentions: tuple[Mention, ...] | None = None
    role: Role = "pool"
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def spans(self) -> list[Span]:
        return [Span(self.id, mention.start, mention.end) for mention in self.mentions or ()]

    @property
    def surfaces(self) -> list[str]:
        return [self.text[mention.start : mention.end] for mention in self.mentions or ()]


@dataclass(frozen=True, slots=True)
class RankedEntity:
    id: str
    name: str
    probability: float


@dataclass(frozen=True, slots=True)
class Prediction:
    """`entity` is None for "not in the knowledge base"; `candidates` holds entities only, best first."""

    entity: str | None
    confidence: float
    candidates: tuple[RankedEntity, ...]


def spans_of(documents: Iterable[Document]) -> list[Span]:
    return [span for document in documents for span in document.spans]


def labels_of(documents: Iterable[Document]) -> dict[Span, Label]:
    return {
        Span(document.id, mention.start, mention.end): mention.label
        for document in documents
        for mention in document.mentions or ()
        if mention.label is not None
    }
