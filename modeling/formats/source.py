"""What a reader is given, and what it gives back."""

import io
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from modeling.errors import InputError
from modeling.formats.decoding import decode
from modeling.formats.faults import Fault, Place
from modeling.formats.limits import MAX_FAULTS, MAX_LINES
from modeling.formats.options import ReadOptions

if TYPE_CHECKING:
    from modeling.formats.tables import Table

Kind = Literal["kb", "documents"]
Json = dict[str, Any]

_HEAD_BYTES = 2**16


class TooManyFaultsError(Exception):
    """Ends a reading that is going to be refused anyway."""


@dataclass(slots=True)
class Findings:
    """All that a reading learns besides its records. A key of `counts` is a phrase for the user."""

    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)
    merged: dict[str, str] = field(default_factory=dict)
    languages: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Source:
    """One file. `files` holds it and its neighbours, and `member` says that they are an archive or folder."""

    name: str
    files: Mapping[str, bytes]
    member: bool
    options: ReadOptions
    findings: Findings
    known: Container[str] = ()

    @property
    def data(self) -> bytes:
        return self.files[self.name]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return self.name[: len(self.name) - len(self.suffix)]

    @cached_property
    def head(self) -> str:
        """Enough text to recognise a format by."""
        return decode(self.data[:_HEAD_BYTES], strict=False).lstrip("\ufeff \t\r\n")

    @cached_property
    def text(self) -> str:
        if self.head.count("\0") > len(self.head) // 500 + 2:
            raise InputError("this is not text, or it is UTF-16 with no byte-order mark: save it as UTF-8")
        if max(map(self.data.count, b"\r\n")) > MAX_LINES:
            raise InputError(f"the file has more lines than the limit, {MAX_LINES:,}")
        return decode(self.data)

    def lines(self) -> Iterator[tuple[int, str]]:
        # Not splitlines(), which also breaks at U+2028 and others that a line may hold.
        for number, line in enumerate(io.StringIO(self.text, newline=None), 1):
            yield number, line.removeprefix("\ufeff").removesuffix("\n")  # Joined files keep their marks.

    def spelling(self, *ids: str) -> str:
        """Of the ways in which a file gives one id, the one that the KB uses, or else the first."""
        return next((id for id in ids if id in self.known), ids[0])

    def count(self, what: str, amount: int = 1) -> None:
        if amount:
            self.findings.counts[what] += amount

    def note(self, sentence: str) -> None:
        self.findings.notes.append(sentence)

    def fault(self, place: Place, cause: str) -> None:
        faults = self.findings.faults
        if len(faults) < MAX_FAULTS:
            faults.append(Fault(self.name if self.member else "", place, cause))
        elif not self.options.skip_faults:
            raise TooManyFaultsError
        self.count("Faults, each of which was left out")

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Records a fault in the block, and carries on after it."""
        try:
            yield
        except InputError as error:
            self.fault(place, str(error))


class DraftMention(NamedTuple):
    """`record` is in the shape of the JSON Lines contract. `source` is the file, if it is another one."""

    place: Place
    record: Json
    source: Source | None = None


class Draft(NamedTuple):
    """A document yet to be checked. Its mentions are in `record` unless each has a place of its own."""

    place: Place
    record: Json
    mentions: list[DraftMention] | None = None


@dataclass(frozen=True, slots=True)
class Format:
    """`fits` recognises content that can be nothing else; failing that, the `suffixes` decide."""

    name: str
    title: str
    suffixes: tuple[str, ...] = ()
    fits: Callable[[Source], object] | None = None
    kb: Callable[[Source], Iterator[tuple[Place, Json]]] | None = None
    documents: Callable[[Source], Iterator[Draft]] | None = None
    table: "Callable[[Source, Kind], Table] | None" = None
    annotated: bool = False
