"""Hands each file to its format, checks the records, and refuses the whole if any has a fault."""

import gc
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import Fault, FaultyFileError, LineError, Place, shown
from modeling.formats.ids import Ids
from modeling.formats.options import ReadOptions
from modeling.formats.parsing import Rules, parse_document, parse_entity
from modeling.formats.registry import sources_at
from modeling.formats.source import Findings, Format, Kind, Source, TooManyFaultsError
from modeling.records import Document, Entity, Role

Record = TypeVar("Record", Entity, Document)

_MOST_NOTES = 20
_LONGEST_CHAIN = 20


@dataclass(frozen=True, slots=True)
class Reading(Generic[Record]):
    """`notes` are sentences for the user and include the `counts`. `faults` are those that were skipped.

    `merged` leads from each former id to an entity of this KB; `languages` are those of an ontology.
    """

    records: list[Record]
    format: str
    notes: tuple[str, ...]
    counts: Mapping[str, int]
    faults: tuple[Fault, ...]
    merged: Mapping[str, str]
    languages: tuple[str, ...]


def read_kb(path: Path, *, name: str | None = None, options: ReadOptions | None = None) -> list[Entity]:
    return load_kb(path, name=name, options=options).records


def read_documents(
    path: Path,
    *,
    name: str | None = None,
    known: Collection[str] | None = None,
    role: Role | None = None,
    taken: Container[str] = (),
    labels: bool = True,
    options: ReadOptions | None = None,
) -> list[Document]:
    return load_documents(
        path, name=name, known=known, role=role, taken=taken, labels=labels, options=options
    ).records


def load_kb(path: Path, *, name: str | None = None, options: ReadOptions | None = None) -> Reading[Entity]:
    """`name` stands for the file in messages and helps to tell its format; it defaults to the path."""
    findings = Findings()

    def entities(source: Source, format: Format) -> Iterator[tuple[Place, Entity]]:
        assert format.kb
        for place, record in format.kb(source):
            try:
                entity = parse_entity(record)
                if "merged_ids" in record:
                    former = values.names(record["merged_ids"], '"merged_ids"')
                    findings.merged |= dict.fromkeys(former, entity.id)
            except InputError as error:
                source.fault(place, str(error))
            else:
                yield place, entity

    return _load(path, name or str(path), "kb", options or ReadOptions(), findings, entities)


def load_documents(
    path: Path,
    *,
    name: str | None = None,
    known: Collection[str] | None = None,
    merged: Mapping[str, str] | None = None,
    role: Role | None = None,
    taken: Container[str] = (),
    labels: bool = True,
    options: ReadOptions | None = None,
) -> Reading[Document]:
    """The documents of a file, in its order.

    Labels and candidates must be among the `known` entity ids, or `merged` into one, and document ids must
    not be `taken`. `role` is for documents that state none. With `labels=False`, labels are neither read
    nor checked and stay in `Mention.extra`.
    """
    findings, options = Findings(), options or ReadOptions()
    rules = Rules(Ids(known, merged or {}, options, findings), role or "pool", labels)
    annotated = set()

    def documents(source: Source, format: Format) -> Iterator[tuple[Place, Document]]:
        assert format.documents
        for draft in format.documents(source):
            with source.at(draft.place):
                document = parse_document(draft, source, rules)
                if document.id in taken:
                    raise InputError(
                        f"the id {shown(document.id)} is a duplicate: it is already in the project"
                    )
                if format.annotated:
                    annotated.add(document.id)
                yield draft.place, document

    reading = _load(path, name or str(path), "documents", options, findings, documents, known or ())
    if any(document.mentions for document in reading.records) or reading.faults:
        return reading
    # An annotation tool's file in which nobody has marked anything yet is raw text.
    raw = [replace(d, mentions=None) if d.id in annotated else d for d in reading.records]
    return replace(reading, records=raw)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Records hold no cycles, and looking for some again and again took a third of a large file's time."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_rare_collections()
def _load(
    path: Path,
    name: str,
    kind: Kind,
    options: ReadOptions,
    findings: Findings,
    read: Callable[[Source, Format], Iterator[tuple[Place, Record]]],
    known: Container[str] = (),
) -> Reading[Record]:
    records: list[Record] = []
    places: dict[str, tuple[str, Place]] = {}
    titles: dict[str, None] = {}
    try:
        for source, format in sources_at(path, name, kind, options, findings, known):
            titles[format.title] = None
            for place, record in _until_unreadable(source, read(source, format)):
                if record.id in places:
                    first = Fault(*places[record.id], "").where
                    source.fault(place, f"the id {shown(record.id)} is a duplicate of {first}")
                else:
                    places[record.id] = source.name if source.member else "", place
                    records.append(record)
    except TooManyFaultsError:
        pass
    except InputError as error:
        raise FaultyFileError(name, [Fault("", "", str(error))]) from None

    faults = sorted(findings.faults, key=lambda f: (f.file, f.place if isinstance(f.place, int) else 2**62))
    if faults and not (options.skip_faults and records):
        raise FaultyFileError(name, faults)
    if not records:
        cause = f"the file is empty: it holds no {'entities' if kind == 'kb' else kind}"
        raise FaultyFileError(name, [Fault("", "", " ".join([cause, *(f"({n})" for n in _notes(findings))]))])
    merged = _followed(findings.merged, places)
    findings.counts["Former ids that lead to an entity"] = len(merged)
    return Reading(
        records=records,
        format=" and ".join(titles),
        notes=_notes(findings),
        counts=dict(+findings.counts),
        faults=tuple(faults),
        merged=merged,
        languages=tuple(dict.fromkeys(findings.languages)),
    )


def _until_unreadable(
    source: Source, records: Iterator[tuple[Place, Record]]
) -> Iterator[tuple[Place, Record]]:
    try:
        if source.head or len(source.data) > 2**10:
            yield from records
        elif source.member:
            source.count("Empty files, left out")
    except InputError as error:
        if not source.member and source.options.skip_faults:
            # Skipping the rest of a file that breaks off would lose more than the user asked to.
            raise InputError(
                f"{f'line {error.line}: ' if isinstance(error, LineError) else ''}{error}"
            ) from None
        source.fault(error.line if isinstance(error, LineError) else "", str(error))


def _notes(findings: Findings) -> tuple[str, ...]:
    counts = [f"{what}: {count:,}." for what, count in findings.counts.items() if count]
    return (*list(dict.fromkeys(findings.notes))[:_MOST_NOTES], *counts)


def _followed(merged: Mapping[str, str], ids: Container[str]) -> dict[str, str]:
    """Each former id with the entity at the end of its chain of replacements."""
    followed = {}
    for former, id in merged.items():
        for _ in range(_LONGEST_CHAIN):
            if id in ids or id not in merged:
                break
            id = merged[id]
        if id in ids and former not in ids:
            followed[former] = id
    return followed
