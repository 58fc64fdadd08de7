"""Records from a table: a row for each entity, alias, document or mention. Rows that share an id merge."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from modeling.errors import InputError
from modeling.formats import columns, label_table
from modeling.formats.faults import LineError, Place, listed, shown
from modeling.formats.marks import SEVERAL
from modeling.formats.source import Draft, DraftMention, Format, Json, Kind, Source
from modeling.formats.tables import Row, Table

_MENTION_FIELDS = ("start", "end", "mention", "entity")
_BARS = re.compile(r"[|\n]")
_SEMICOLONS = re.compile(
    r"(?<!&amp)(?<!&lt)(?<!&gt);(?![^()]{0,40}\))|\n"
)  # Not inside brackets, as in t(9;22).


def tabular(
    name: str,
    title: str,
    suffixes: tuple[str, ...],
    fits: Callable[[Source], object] | None,
    table: Callable[[Source, Kind], Table],
) -> Format:
    """The format that reads both kinds of record from what `table` finds."""
    return Format(
        name,
        title,
        suffixes,
        fits,
        kb=lambda source: _entities(table(source, "kb"), source),
        documents=lambda source: _documents(table(source, "documents"), source),
        table=table,
    )


def _entities(table: Table, source: Source) -> Iterator[tuple[Place, Json]]:
    _check_columns(table, "kb", source)
    if unused := [
        table.title(index) for index in _other_columns(table) if table.headings[index] or not table.header
    ]:
        source.note(f"Columns that were not used: {listed(unused)}.")
    # MedCAT's tables give several names in one cell.
    joined = "name_status" in table.headings
    lists = {
        field: [(index, _splitter(table, index, source)) for index in table.columns[field]]
        for field in columns.LISTS
        if field in table.columns
    }
    for id, rows in _by_id(table, source).items():
        names = [table.cell(cells, "name") for _, cells in rows]
        names = [name.strip() for name in ("|".join(names).split("|") if joined else names) if name.strip()]
        record: Json = {"id": id, "name": names[0] if names else ""}
        for field, parts in lists.items():
            record[field] = [
                item for _, cells in rows for i, split in parts for item in split(cells[i]) if item
            ]
        record["aliases"] = [name for name in names if name != names[0]] + record.get("aliases", [])
        record["description"] = _agreed(table, rows, "description", source)
        try:
            record["popularity"] = _popularity(_agreed(table, rows, "popularity", source), table.delimiter)
        except InputError as error:
            source.fault(rows[0][0], str(error))
        else:
            yield rows[0][0], record


def _splitter(table: Table, index: int, source: Source) -> Callable[[str], list[str]]:
    """Items are separated by line breaks and |, or by semicolons in a column that has no |."""
    column = "".join(cells[index] for _, cells in table.body if index < len(cells))
    if "|" in column or not _SEMICOLONS.search(column.replace("\n", "")):
        return _BARS.split
    source.note(f"Split {shown(table.title(index))} at semicolons.")
    return _SEMICOLONS.split


def _documents(table: Table, source: Source) -> Iterator[Draft]:
    if label_table.is_export(table):
        yield from label_table.drafts(table, source)
        return
    has_offsets = bool(table.columns.keys() & {"start", "end"})
    if not has_offsets and table.columns.keys() & _MENTION_FIELDS:
        unplaced = [table.title(table.columns.pop(f)[0]) for f in _MENTION_FIELDS if f in table.columns]
        source.note(f'Without "start" and "end", these columns give no labels: {listed(unplaced)}.')
    _check_columns(table, "documents", source)
    others = {table.headings[index]: index for index in _other_columns(table) if table.headings[index]}
    for id, rows in _by_id(table, source).items():
        line, first = rows[0]
        text = _agreed(table, rows, "text", source, exact=True)
        if not text:
            source.fault(line, f"the document {shown(id)} has no text")
            continue
        extra = {} if _has_mention(table, first) else _other_cells(others, first)
        role = _agreed(table, rows, "role", source).lower() or None
        mentions = [
            DraftMention(number, _other_cells(others, cells) | _mention(table, cells, source))
            for number, cells in rows
            if _has_mention(table, cells)
        ]
        record = extra | {"id": id, "text": text, "role": role, "mentions": None}
        yield Draft(line, record, mentions if has_offsets else None)


def _check_columns(table: Table, kind: Kind, source: Source) -> None:
    if not table.headings:
        return
    if missing := [field for field in columns.NEEDED[kind] if field not in table.columns]:
        line, cells = (table.header, table.headings) if table.header else table.body[0]
        example = " ".join(f"--column {field}={n}" for n, field in enumerate(columns.NEEDED[kind], 1))
        raise LineError(
            line,
            f"found no column for {listed(missing)} among {listed(cells)}: "
            f"add a header row that names it, or choose the columns{source.options.hint(example)}",
        )
    for field, indexes in table.columns.items():
        if len(indexes) > 1 and field not in columns.LISTS:
            heading = shown(table.headings[indexes[0]])
            raise LineError(table.header, f"two columns are headed {heading}: rename or remove one")
    used = {field: [table.title(index) for index in indexes] for field, indexes in table.columns.items()}
    if any([columns.folded(title) for title in titles] != [columns.folded(f)] for f, titles in used.items()):
        mapping = "; ".join(f"{field} from {listed(titles)}" for field, titles in used.items())
        source.note(f"{'Read' if table.header else 'There is no header row. Read'} {mapping}.")


def _other_columns(table: Table) -> list[int]:
    used = {index for indexes in table.columns.values() for index in indexes}
    return [index for index in range(len(table.headings)) if index not in used]


def _by_id(table: Table, source: Source) -> dict[str, list[Row]]:
    """Documents without an id column are numbered; with offsets, the rows of one text are one document."""
    groups = defaultdict(list)
    numbers: dict[str, str] = {}
    width = len(table.headings)
    for line, cells in table.rows():
        if "id" in table.columns:
            id = table.cell(cells, "id").strip()
        else:
            key = table.cell(cells, "text") if "start" in table.columns else str(line)
            id = numbers.setdefault(key, f"{source.stem}-{len(numbers) + 1}")
        if any(map(str.strip, cells[width:])):
            advice = f"put quotes around a cell that holds {shown(table.delimiter)}"
            source.fault(line, f"the row has {len(cells)} cells, but the header has {width}: {advice}")
        elif not id:
            source.fault(line, "the id is blank: every row needs one, also where it repeats the row above")
        else:
            groups[id].append((line, cells))
    return groups


def _agreed(table: Table, rows: list[Row], field: str, source: Source, *, exact: bool = False) -> str:
    """The one value that the rows of an id give for a field. Any of them may leave it blank.

    A row that gives another is reported, and removed from `rows`.
    """
    agreed, first, clashing = "", 0, set()
    for line, cells in rows:
        value = table.cell(cells, field) if exact else table.cell(cells, field).strip()
        if not value.strip() or value == agreed:
            continue
        if agreed:
            id = shown(table.cell(cells, "id").strip())
            source.fault(line, f"the id {id} is a duplicate of line {first}, but with a different {field}")
            clashing.add(line)
        else:
            agreed, first = value, line
    if clashing:
        rows[:] = [row for row in rows if row[0] not in clashing]
    return agreed


def _popularity(cell: str, delimiter: str) -> float | None:
    """A number in either convention, 1,234.5 or 1.234,5. A lone mark before three digits could be both."""
    if not cell:
        return None
    digits = re.sub(r"[\s'’]", "", cell)
    if digits.upper() in ("-", "NA", "NAN", "N/A", "#N/A", "NULL", "\\N"):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if delimiter in (";", "") or ("," in digits and delimiter != ","):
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
    return any(table.cell(cells, field).strip() for field in _MENTION_FIELDS)


def _other_cells(others: dict[str, int], cells: list[str]) -> Json:
    return {heading: cells[index] for heading, index in others.items() if cells[index]}


def _mention(table: Table, cells: list[str], source: Source) -> Json:
    record: Json = {field: table.cell(cells, field) for field in ("start", "end")}
    if stated := table.cell(cells, "mention").strip():
        record["text"] = stated
    record |= label_table.label_of(table.cell(cells, "entity").strip(), source.known)
    source.count(SEVERAL, "entities" in record)
    return record
