"""Excel workbooks."""

import io
import re
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from modeling.errors import InputError
from modeling.formats.faults import listed, quoted_cause, shown
from modeling.formats.limits import MAX_CELLS, MAX_FILE_BYTES
from modeling.formats.opening import is_zip, open_zip, unzipped, zip_holds
from modeling.formats.rows import tabular
from modeling.formats.source import Kind, Source
from modeling.formats.tables import TOP_LINES, Row, Table, header_in, table_of

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]{0,200}(?<!/)>""")
_SHARED_STRING = re.compile(rb"<(?:\w{1,20}:)?si[\s/>]")
_STRING_USE = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s{0,200}<(?:\w{1,20}:)?v>(\d{1,9})<""")


class _Fraction(str):
    """The text of a cell that holds a number with decimals."""


def _table(source: Source, kind: Kind) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if not is_zip(source.data):
        raise InputError("this is not an XLSX workbook, or it has a password: save it as XLSX without one")
    _check_size(source.data)
    options = source.options
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        names = tuple(workbook.sheet_names)
        visible = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        if options.sheet and options.sheet not in names:
            raise InputError(f"there is no sheet {shown(options.sheet)}: the sheets are {listed(names)}")
        name, header, rows = "", None, list[Row]()
        for candidate in [options.sheet] if options.sheet else visible:
            cells = _rows(workbook.get_sheet_by_name(candidate))
            header = header_in(cells[:TOP_LINES], kind, options)
            if header or len(cells) > len(rows):
                name, rows = candidate, cells
            if header:
                break
    except CalamineError as error:
        raise InputError(f"the workbook is damaged: {quoted_cause(error)}") from None
    if len(names) > 1:
        source.note(f"Read the sheet {shown(name)}, of {listed(names)}.")
    table = table_of(rows, header if options.header is None else options.header, kind, options)
    for index in table.columns.get("popularity", ()):
        for _, row in table.body:
            if isinstance(row[index], _Fraction):
                row[index] = f"{float(row[index]):.16e}"  # Unlike a typed 1.234, it cannot mean 1,234.
    return replace(table, sheets=names, sheet=name)


def _check_size(data: bytes) -> None:
    """A sheet is loaded as a full rectangle, and a shared string is copied into each cell that uses it."""
    area, lengths, uses = 0, list[int](), list[bytes]()
    with open_zip(data) as archive:
        for member in archive.infolist():
            xml = unzipped(archive, member)
            if "sharedstrings" in member.filename.lower():
                lengths = [len(string) for string in _SHARED_STRING.split(xml)[1:]]
            elif cells := _FILLED_CELL.findall(xml):
                width = max(map(_column_number, {column for column, _ in cells}))
                area += width * max(int(row) for _, row in cells)
                uses += _STRING_USE.findall(xml)
    if area > MAX_CELLS:
        raise InputError(f"the sheets span more than the limit, {MAX_CELLS:,} cells: look for a stray cell")
    if sum(lengths[index] for index in map(int, uses) if index < len(lengths)) > 2 * MAX_FILE_BYTES:
        raise InputError("the cells hold more text than the limit, 512 MB")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _rows(sheet: "CalamineSheet") -> list[Row]:
    grid = [[cell if type(cell) is str else _typed(cell) for cell in row] for row in sheet.to_python(False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        # A cell merged down several rows belongs to each of them.
        for line in range(top + 1, min(bottom + 1, len(grid))):
            if column >= len(grid[line]) or grid[line][column] or not grid[top][column]:
                break
            grid[line][column] = grid[top][column]
    return [(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]


def _typed(cell: object) -> str:
    """A value as it was most likely typed: 42, not 42.0."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else _Fraction(cell)
    return cell.isoformat() if isinstance(cell, date) else str(cell)


FORMAT = tabular(
    "xlsx", "XLSX", (".xlsx", ".xlsm"), lambda source: zip_holds(source.data, "xl/workbook.xml"), _table
)
