"""The top of a table and the guessed columns, for the user to confirm or correct."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from modeling.errors import InputError
from modeling.formats.columns import FIELDS, NEEDED
from modeling.formats.faults import Fault, FaultyFileError, LineError
from modeling.formats.options import ReadOptions
from modeling.formats.registry import sources_at
from modeling.formats.source import Findings, Kind

_ROWS = 8
_CELL_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Preview:
    """`header`, `sheet` and `columns` (numbers from 1, for every field) can be given back as options.

    `missing` are the needed fields that have no column yet.
    """

    format: str
    sheets: tuple[str, ...]
    sheet: str
    header: int
    headings: list[str]
    rows: list[list[str]]
    columns: dict[str, list[int]]
    missing: list[str]


def preview(
    path: Path, kind: Kind, *, name: str | None = None, options: ReadOptions | None = None
) -> Preview | None:
    """None if the file, or the first in an archive, is not a table."""
    name = name or str(path)
    try:
        source, format = next(
            sources_at(path, name, kind, options or ReadOptions(), Findings()), (None, None)
        )
        if not (source and format and format.table):
            return None
        table = format.table(source, kind)
    except InputError as error:
        place = error.line if isinstance(error, LineError) else ""
        raise FaultyFileError(name, [Fault("", place, str(error))]) from None
    width = len(table.headings)
    return Preview(
        format=format.title,
        sheets=table.sheets,
        sheet=table.sheet,
        header=table.header,
        headings=[_short(table.title(index)) for index in range(width)],
        rows=[[_short(cell) for cell in cells[:width]] for _, cells in islice(table.rows(), _ROWS)],
        columns={field: [index + 1 for index in table.columns.get(field, ())] for field in FIELDS[kind]},
        missing=[field for field in NEEDED[kind] if field not in table.columns],
    )


def _short(cell: str) -> str:
    cell = cell.replace("\0", " ")
    return cell if len(cell) <= _CELL_LENGTH else cell[:_CELL_LENGTH] + "…"
