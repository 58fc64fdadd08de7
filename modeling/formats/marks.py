"""Spans as annotation tools export them, turned into mentions."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modeling.formats import values
from modeling.formats.faults import Place, shown
from modeling.formats.source import Draft, DraftMention, Json, Source

SEVERAL = "Mentions that name several entities (such as D1|D2), all of which were kept"
NO_ENTITY = "NIL"

_NO_ENTITY = re.compile(r"(\w+:)?-1|--NME--|NIL|CUI-less|.*/notInWiki/.*", re.IGNORECASE)
_NO_ID = ("", "-", "None")
_SEQUENCE_VARIANT = re.compile(r"\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|")


@dataclass(frozen=True, slots=True)
class Mark:
    """`text` is what the file says that the `ranges` cover. There are several if the span has gaps."""

    place: Place
    ranges: tuple[tuple[int, int], ...]
    text: str | None = None
    ids: tuple[str, ...] = ()
    type: str = ""
    source: Source | None = None

    @property
    def extent(self) -> tuple[int, int]:
        return min(start for start, _ in self.ranges), max(end for _, end in self.ranges)

    def fits(self, text: str) -> bool:
        start, end = self.extent
        if self.text is None or text[start:end] == self.text:
            return True
        parts = "".join(text[start:end] for start, end in self.ranges)
        return len(self.ranges) > 1 and _squeezed(parts) == _squeezed(self.text)


def one_range(start: object, end: object) -> tuple[tuple[int, int], ...]:
    return ((values.offset(start, "the start"), values.offset(end, "the end")),)


def split_ids(cell: str, source: Source) -> tuple[str, ...]:
    """Corpora join ids with any of | ; , and +."""
    cell = cell.strip()
    if cell in source.known or _SEQUENCE_VARIANT.search(cell):
        return (cell,)
    ids = map(str.strip, re.split(r"\|" if "://" in cell else "[|;,+]", cell))
    return tuple(id for id in ids if id not in _NO_ID)


def type_as_id(type: str, source: Source) -> tuple[str, ...]:
    """In a tool that has no links, people use entity ids as the labels."""
    return (type,) if type in source.known else ()


def draft(
    source: Source, place: Place, record: Json, marks: Iterable[Mark], *, rivals: bool = False
) -> Draft:
    """Marks on one span become one mention. With `rivals` they are opinions, else they add up."""
    text = record["text"]
    spans: dict[tuple[int, int], list[Mark]] = {}
    mentions = []
    for mark in marks:
        if mark.fits(text):
            spans.setdefault(mark.extent, []).append(mark)
        elif len(mark.ranges) > 1:
            parts = " ".join(text[start:end] for start, end in mark.ranges)
            (mark.source or source).fault(
                mark.place, f"the offsets cover {shown(parts)}, not {shown(mark.text)}"
            )
        else:  # Reported like any other mention whose offsets are wrong.
            mentions.append(DraftMention(mark.place, _span(mark), mark.source))
    for same in spans.values():
        source.count("Repeated spans, each kept once", len(same) - 1)
        source.count(
            "Spans with gaps, read from their first to their last character", len(same[0].ranges) > 1
        )
        mention = _span(same[0]) | _label(same, source, rivals)
        mentions.append(DraftMention(same[0].place, mention, same[0].source))
    return Draft(place, record, sorted(mentions, key=lambda m: (m.record["start"], m.record["end"])))


def _span(mark: Mark) -> Json:
    record: Json = dict(zip(("start", "end"), mark.extent, strict=True))
    if mark.text is not None and len(mark.ranges) == 1:
        record["text"] = mark.text
    return record | {"type": mark.type} if mark.type else record


def _label(marks: Sequence[Mark], source: Source, rivals: bool) -> Json:
    if rivals and len({frozenset(mark.ids) for mark in marks if mark.ids}) > 1:
        source.count("Mentions on which annotators disagree, left unlabelled")
        return {}
    given = dict.fromkeys(id for mark in marks for id in mark.ids)
    ids = [id for id in given if id in source.known or not _NO_ENTITY.fullmatch(id)]
    if not given:
        source.count("Mentions with no entity id, left unlabelled")
        return {}
    if not ids:
        source.count("Mentions marked as having no entity, read as not in the knowledge base")
        return {"entity": None}
    source.count(SEVERAL, len(ids) > 1)
    return {"entities": ids} if len(ids) > 1 else {"entity": ids[0]}


def _squeezed(text: str) -> str:
    return re.sub(r"\s|\.\.\.|…", "", text)
