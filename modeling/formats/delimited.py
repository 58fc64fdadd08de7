"""CSV and TSV: a row for each entity, alias, document or mention. Rows that share an id are merged."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from modeling.errors import InputError
from modeling.formats.faults import LineError, at_line, shown
from modeling.formats.parsing import Rules, add_mention, parse_document, parse_entity, parse_mention
from modeling.formats.tables import Table, folded, read_table
from modeling.records import Document, Entity, Mention

_ENTITY_HEADINGS = {
    "id": ("id", "entityid", "conceptid", "identifier", "qid", "cui", "code", "uri", "key"),
    "name": ("name", "entityname", "preferredname", "preferredlabel", "preflabel", "label", "title", "term"),
    "description": ("description", "definition", "desc", "summary", "gloss"),
    "popularity": ("popularity", "frequency", "freq", "count"),
}
# These may spread over numbered columns: "Alias 1", "Alias 2".
_ALIAS_HEADING = re.compile(r"(alias(es)?|synonyms?|alt(ernat(iv)?e)?(name|label)s?|othernames?|aka)\d*")
_TYPE_HEADING = re.compile(r"((entity|semantic)?types?|category|categories|class(es)?)\d*")
_DOCUMENT_HEADINGS = {
    "id": ("id", "documentid", "docid", "document", "doc"),
    "text": ("text", "documenttext", "content", "body", "passage", "sentence"),
    "role": ("role",),
    "start": ("start", "startoffset", "startchar", "begin"),
    "end": ("end", "endoffset", "endchar", "stop"),
    "mention": ("mention", "mentiontext", "surface"),
    "entity": ("entity", "entities", "entityid", "kbid", "label"),
}

Rows = list[tuple[int, list[str]]]


def entities(data: bytes) -> Iterator[tuple[int, Entity]]:
    table = read_table(data, _ENTITY_HEADINGS, needed=("id", "name"))
    if table is None:
        return
    aliases, types = (
        [index for index, heading in enumerate(table.headings) if pattern.fullmatch(folded(heading))]
        for pattern in (_ALIAS_HEADING, _TYPE_HEADING)
    )
    for id, rows in _by_id(table).items():
        names = [name for _, cells in rows if (name := _cell(table, cells, "name").strip())] or [""]
        record = {
            "id": id,
            "name": names[0],
            "description": _agreed(table, rows, "description"),
            "aliases": [name for name in names if name != names[0]] + _listed(rows, aliases),
            "types": _listed(rows, types),
        }
        popularity = _agreed(table, rows, "popularity")
        line = rows[0][0]
        with at_line(line):
            yield line, parse_entity(record | {"popularity": _popularity(popularity, table.delimiter)})


def documents(data: bytes, rules: Rules) -> Iterator[tuple[int, Document]]:
    table = read_table(data, _DOCUMENT_HEADINGS, needed=("id", "text"))
    if table is None:
        return
    for id, rows in _by_id(table).items():
        line, cells = rows[0]
        record = {
            "id": id,
            "text": _agreed(table, rows, "text", exact=True),
            "role": _agreed(table, rows, "role").lower() or None,
        }
        if not record["text"]:
            raise LineError(line, f"the document {shown(id)} has no text")
        with at_line(line):
            extra = {} if _has_mention(table, cells) else _other_cells(table, cells)
            document = parse_document(extra | record | {"mentions": None}, rules)
        mentions: dict[tuple[int, int], Mention] = {}
        for number, cells in rows:
            if _has_mention(table, cells):
                with at_line(number):
                    add_mention(mentions, parse_mention(_mention(table, cells, rules), document.text, rules))
        yield line, replace(document, mentions=tuple(mentions.values()) if "start" in table.columns else None)


def _cell(table: Table, cells: list[str], field: str) -> str:
    return cells[table.columns[field]] if field in table.columns else ""


def _by_id(table: Table) -> dict[str, Rows]:
    groups = defaultdict(list)
    for line, cells in table.rows:
        id = _cell(table, cells, "id").strip()
        if not id:
            raise LineError(line, "the id is blank: every row needs one, also where it repeats the row above")
        groups[id].append((line, cells))
    return groups


def _agreed(table: Table, rows: Rows, field: str, *, exact: bool = False) -> str:
    """The one value that the rows of an id give for a field. Any of them may leave it blank."""
    agreed, first = "", 0
    for line, cells in rows:
        value = _cell(table, cells, field) if exact else _cell(table, cells, field).strip()
        if not value.strip() or value == agreed:
            continue
        if agreed:
            id = shown(_cell(table, cells, "id").strip())
            raise LineError(line, f"the id {id} is a duplicate of line {first}, but with a different {field}")
        agreed, first = value, line
    return agreed


def _listed(rows: Rows, columns: list[int]) -> list[str]:
    return [item for _, cells in rows for index in columns for item in cells[index].split("|")]


def _popularity(cell: str, delimiter: str) -> float | None:
    """A number in either convention, 1,234.5 or 1.234,5. A lone mark before three digits could be both."""
    digits = re.sub(r"[\s'’]", "", cell)
    if digits.upper() in ("", "-", "NA", "N/A", "#N/A", "NULL", "\\N"):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if delimiter == ";" or ("," in digits and delimiter != ","):
            raise InputError(
                f"the popularity {shown(cell)} is ambiguous: write it without a thousands separator"
            )
        digits = digits.replace(",", "")
    elif grouped := re.fullmatch(r"[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", digits):
        digits = digits.replace(grouped[1], "")
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        raise InputError(f"the popularity must be a number, not {shown(cell)}") from None


def _has_mention(table: Table, cells: list[str]) -> bool:
    return any(_cell(table, cells, field).strip() for field in ("start", "end", "mention", "entity"))


def _other_cells(table: Table, cells: list[str]) -> dict[str, Any]:
    return {
        heading: cell
        for index, (heading, cell) in enumerate(zip(table.headings, cells, strict=True))
        if heading and cell and index not in table.columns.values()
    }


def _mention(table: Table, cells: list[str], rules: Rules) -> dict[str, Any]:
    record = _other_cells(table, cells)
    record |= {field: _cell(table, cells, field) for field in ("start", "end")}
    if stated := _cell(table, cells, "mention").strip():
        record["text"] = stated

    entity = _cell(table, cells, "entity").strip()
    if rules.known is not None and entity in rules.known:
        record["entity"] = entity
    elif entity.upper() == "NIL":
        record["entity"] = None
    elif "|" in entity:
        record["entities"] = [id.strip() for id in entity.split("|")]
    elif entity:
        record["entity"] = entity
    return record
