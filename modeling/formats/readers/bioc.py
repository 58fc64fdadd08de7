"""BioC, as XML or JSON. The XML is first put into the shape of the JSON."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.columns import folded
from modeling.formats.faults import Place, shown
from modeling.formats.json_objects import is_foreign, objects_of
from modeling.formats.layout import fitted
from modeling.formats.marks import Mark, draft, split_ids
from modeling.formats.markup import parse_xml
from modeling.formats.source import Draft, Format, Json, Source

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

# BioC leaves the name of the id's infon to each corpus.
_ID_KEYS = re.compile(r"identifiers?|(concept|entity|kb|normali[sz]ed)?id|cui|mesh|omim|ncbi(gene|taxonomy)")
_LINE = "line of the XML"


def _from_xml(source: Source) -> Iterator[Draft]:
    root = parse_xml(source.data)
    if root.tag != "collection":
        raise InputError(f"this XML is not BioC: its root is {shown(str(root.tag))}, not a collection")
    for element in root.iterfind("document"):
        record = _shaped(element)
        with source.at(record[_LINE]):
            yield _document(record, record[_LINE], source)


def _shaped(element: "Element") -> Json:
    record: Json = {_LINE: element.sourceline, "infons": {}}
    for child in element:
        if child.tag == "infon":
            record["infons"][child.get("key", "")] = child.text
        elif child.tag in ("id", "offset", "text"):
            record[child.tag] = child.text or ""
        elif child.tag == "location":
            record.setdefault("locations", []).append({key: child.get(key) for key in ("offset", "length")})
        elif child.tag in ("passage", "sentence", "annotation"):
            record.setdefault(f"{child.tag}s", []).append(_shaped(child))
    return record


def _from_json(source: Source) -> Iterator[Draft]:
    for _, top in objects_of(source):
        # A collection, the list that PubTator's service returns, or a document on its own.
        records = (
            [top]
            if "passages" in top
            else values.objects(top, "documents") + values.objects(top, "PubTator3")
        )
        for record in records:
            place = f"document {shown(record.get('id'))}"
            with source.at(place):
                yield _document(record, place, source)


def _document(record: Json, place: Place, source: Source) -> Draft:
    passages = values.objects(record, "passages")
    pieces, holders = [], [record]
    for passage in passages:
        sentences = values.objects(passage, "sentences")
        holders += [passage, *sentences]
        for part in [passage] if passage.get("text") else sentences:
            pieces.append((values.offset(part.get("offset"), "the offset"), values.optional(part, "text")))
    marks = []
    for annotation in (item for holder in holders for item in values.objects(holder, "annotations")):
        at = (
            annotation[_LINE]
            if isinstance(place, int)
            else f"{place}, annotation {shown(annotation.get('id'))}"
        )
        with source.at(at):
            if annotation.get("locations"):
                marks.append(_mark(annotation, at, source))
            else:
                source.count("Annotations with no location, left out")
    text, marks = fitted(source, pieces, marks, "bytes")
    return draft(source, place, {"id": record.get("id"), "text": text}, marks)


def _mark(annotation: Json, place: Place, source: Source) -> Mark:
    ranges = []
    for location in values.objects(annotation, "locations"):
        start = values.offset(location.get("offset"), "the offset")
        ranges.append((start, start + values.offset(location.get("length"), "the length")))
    infons = values.mapping(annotation.get("infons"), '"infons"')
    chosen = source.options.columns_for("entity") if "entity" in source.options.columns else None
    keys = chosen or [key for key in infons if _ID_KEYS.fullmatch(folded(key))]
    given = [ids for key in keys if (ids := split_ids(values.optional(infons, key), source))]
    ids = next((ids for ids in given if ids[0] in source.known), given[0] if given else ())
    text = values.optional(annotation, "text") or None
    return Mark(place, tuple(ranges), text, ids, values.optional(infons, "type"))


XML = Format(
    "bioc-xml",
    "BioC XML",
    (".xml", ".bioc"),
    lambda source: source.head.startswith("<") and "<collection" in source.head,
    documents=_from_xml,
    annotated=True,
)
JSON = Format(
    "bioc-json",
    "BioC JSON",
    fits=lambda source: is_foreign(source, r'"passages"\s*:', r'"infons"\s*:'),
    documents=_from_json,
    annotated=True,
)
