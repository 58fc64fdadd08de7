"""Labels as a table for people, a mention a row, from which every document can be read back exactly.

What has no cell of its own travels as JSON in the column `REST`, which also marks the table as ours.
"""

import csv
import json
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.columns import folded
from modeling.formats.faults import LineError, listed
from modeling.formats.parsing import check_span
from modeling.formats.source import Draft, DraftMention, Json, Source
from modeling.formats.tables import Table
from modeling.formats.writing import document_json
from modeling.records import Document

REST = "tightlink_json"

_HEADINGS = ("id", "start", "end", "mention", "entity", "entity_name", "role", "text", REST)
_LABEL_KEYS = ("entity", "entities", "rejected")
_PLAIN_KEY = re.compile(r"[a-z][a-z_]{0,39}")
_MOST_OTHER_COLUMNS = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "'")
_CONTINUED = " continued"
_CELL_LENGTH = 16_000  # Excel's limit is 32,767 UTF-16 units, and a character may take two.
_SHEET_ROWS = 2**20


def write_labels_csv(
    documents: Sequence[Document], path: Path, names: Mapping[str, str] | None = None
) -> None:
    """`names` gives entities' names by id. A cell that would run as a formula gets an apostrophe."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows(
            [f"'{cell}" if str(cell).startswith(_FORMULA_STARTS) else cell for cell in row]
            for row in _rows(documents, names or {})
        )


def write_labels_xlsx(
    documents: Sequence[Document], path: Path, names: Mapping[str, str] | None = None
) -> None:
    """As `write_labels_csv`. A cell that is too long for a spreadsheet continues in further columns."""
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    headings, *rows = _rows(documents, names or {})
    if len(rows) >= _SHEET_ROWS:
        raise InputError(f"A spreadsheet holds {_SHEET_ROWS:,} rows: export these labels as CSV instead.")
    parts = [
        (index, start)
        for index in range(len(headings))
        for start in range(0, max((len(str(row[index])) for row in rows), default=0) or 1, _CELL_LENGTH)
    ]
    with Workbook(path) as workbook:
        sheet = workbook.add_worksheet("labels")
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, [f"{headings[index]}{_CONTINUED * bool(start)}" for index, start in parts])
        plain = workbook.add_format({"num_format": "@"})
        for line, row in enumerate(rows, 1):
            for column, (index, start) in enumerate(parts):
                if isinstance(cell := row[index], int):
                    sheet.write_number(line, column, cell)
                elif part := cell[start : start + _CELL_LENGTH]:
                    if part.startswith("<r>") and part.endswith("</r>"):  # XlsxWriter takes this for markup.
                        sheet.write_rich_string(line, column, part[0], part[1], part[2:], plain)
                    else:
                        sheet.write_string(line, column, part, plain)


def label_of(cell: str, known: Container[str]) -> Json:
    """The keys of a mention that an "entity" cell stands for."""
    if not cell:
        return {}
    if cell in known:
        return {"entity": cell}
    if cell.upper() == "NIL":
        return {"entity": None}
    if cell.upper() == "NOT_A_MENTION":
        return {"rejected": True}
    return {"entities": [id.strip() for id in cell.split("|")]} if "|" in cell else {"entity": cell}


def is_export(table: Table) -> bool:
    return folded(REST) in map(folded, table.headings)


def drafts(table: Table, source: Source) -> Iterator[Draft]:
    own = {folded(heading): heading for heading in _HEADINGS}
    headings = [own.get(folded(h), h).removesuffix(_CONTINUED) for h in table.headings]
    if missing := [heading for heading in _HEADINGS if heading not in (*headings, "entity_name")]:
        raise LineError(table.header, f"exported labels need the columns {listed(missing)} to be read back")
    documents: dict[str, list[tuple[int, dict[str, str]]]] = {}
    for line, cells in table.rows():
        row: dict[str, str] = {}
        for heading, cell in zip(headings, cells, strict=False):
            row[heading] = row.get(heading, "") + (cell.removeprefix("'") if table.delimiter else cell)
        documents.setdefault(row["id"], []).append((line, row))
    for id, rows in documents.items():
        text = next((row["text"] for _, row in rows if row["text"]), "")
        record: Json = {"id": id, "text": text, "mentions": []}
        mentions = []
        for line, row in rows:
            with source.at(line):
                rest = _rest(row[REST])
                record |= values.mapping(rest.get("document"), '"document"')
                record |= {"role": row["role"]} if row["role"] else {}
                if row["start"] or row["end"]:
                    mentions.append(DraftMention(line, _mention(row, rest, text)))
        yield Draft(rows[0][0], record, mentions or None)


def _rest(cell: str) -> Json:
    try:
        return values.mapping(json.loads(cell or "null"), REST)
    except (ValueError, RecursionError):
        raise InputError(f"the cell under {REST} was changed, and is no longer a JSON object") from None


def _mention(row: dict[str, str], rest: Json, text: str) -> Json:
    start, end = (values.offset(row[key], f'"{key}"') for key in ("start", "end"))
    check_span(text, start, end, row["mention"] or None)
    others = {heading: cell for heading, cell in row.items() if heading and cell and heading not in _HEADINGS}
    hidden = values.mapping(rest.get("mention"), '"mention"')
    return {"start": start, "end": end} | others | hidden | label_of(row["entity"].strip(), ())


def _rows(documents: Sequence[Document], names: Mapping[str, str]) -> Iterator[Sequence[str | int]]:
    """The headings, then the rows. Only a document's first row has its text."""
    keys = (
        key
        for d in documents
        for m in d.mentions or ()
        for key, value in m.extra.items()
        if _has_column(key, value)
    )
    others = list(islice(dict.fromkeys(keys), _MOST_OTHER_COLUMNS))
    headings = [*_HEADINGS[:-2], *others, *_HEADINGS[-2:]]
    yield headings
    for document in documents:
        record = document_json(document)
        id, text, role = record.pop("id"), record.pop("text"), record.pop("role", "")
        mentions = record.pop("mentions", None)
        if mentions is None:
            record["mentions"] = None
        for mention in mentions or [{}]:
            row = {"id": id, "role": role, "text": text}
            if mention:
                start, end = mention.pop("start"), mention.pop("end")
                row |= {"start": start, "end": end, "mention": document.text[start:end]}
                row |= _label_cells(mention, names)
                row |= {key: mention.pop(key) for key in others if _has_column(key, mention.get(key))}
            rest = {key: value for key, value in (("document", record), ("mention", mention)) if value}
            row[REST] = json.dumps(rest, ensure_ascii=False) if rest else ""
            yield [row.get(heading, "") for heading in headings]
            text, record = "", {}


def _has_column(key: str, value: object) -> bool:
    reserved = folded(key) in map(folded, _HEADINGS) or key in _LABEL_KEYS
    return isinstance(value, str) and value != "" and not reserved and bool(_PLAIN_KEY.fullmatch(key))


def _label_cells(mention: Json, names: Mapping[str, str]) -> dict[str, str]:
    """Takes the label out of the mention, unless its cell would read back as another: an id may be "NIL"."""
    label = {key: mention[key] for key in _LABEL_KEYS if key in mention}
    ids = [str(id) for id in label.get("entities") or [label.get("entity")] if id is not None]
    cell = "NOT_A_MENTION" if label.get("rejected") else "|".join(ids) or ("NIL" if label else "")
    cells = {"entity_name": "|".join(names.get(id, "") for id in ids)}
    if label_of(cell.strip(), ()) != label:
        return cells
    for key in label:
        del mention[key]
    return cells | {"entity": cell}
