"""Finds the table in a delimited file, however a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from modeling.formats.decoding import decode
from modeling.formats.faults import LineError, shown
from modeling.formats.limits import MAX_FILE_BYTES

Synonyms = Mapping[str, Sequence[str]]
"""For each field, the headings that mean it, best first, in lower case and without spaces."""

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50

csv.field_size_limit(MAX_FILE_BYTES)  # The default, 128 KiB, is less than a long document.


@dataclass(frozen=True, slots=True)
class Table:
    """`rows` are as wide as `headings` and come with their line; `columns` says where each field is."""

    delimiter: str
    headings: list[str]
    columns: dict[str, int]
    rows: list[tuple[int, list[str]]]


def read_table(data: bytes, synonyms: Synonyms, needed: Sequence[str]) -> Table | None:
    """The rows below the first line that has the `needed` columns, or None for a blank file."""
    lines = io.StringIO(decode(data), newline="").readlines()
    top = [(number, line) for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1) if line.strip()]
    if not top:
        return None
    for number, line in top:
        for delimiter in _DELIMITERS:
            headings = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
            columns = _columns(headings, synonyms)
            if all(field in columns for field in needed):
                _refuse_repeats(number, headings, columns)
                return Table(delimiter, headings, columns, list(_body(lines, number, delimiter, headings)))
    wanted = " and ".join(f'"{field}"' for field in needed)
    number, line = top[0]
    raise LineError(
        number, f"found no header row with the columns {wanted}; this line is {shown(line.strip())}"
    )


def folded(heading: str) -> str:
    """`Entity ID`, `entity_id` and `entity-id (required)` are one heading."""
    return re.sub(r"\(.*?\)|[\W_]", "", heading[:200].casefold())


def _columns(headings: list[str], synonyms: Synonyms) -> dict[str, int]:
    positions = {folded(heading): index for index, heading in enumerate(headings)}
    return {
        field: positions[found]
        for field, spellings in synonyms.items()
        if (found := next((spelling for spelling in spellings if spelling in positions), None))
    }


def _refuse_repeats(line: int, headings: list[str], columns: dict[str, int]) -> None:
    spellings = [folded(heading) for heading in headings]
    for index in columns.values():
        if spellings.count(spellings[index]) > 1:
            raise LineError(line, f"two columns are headed {shown(headings[index])}: rename or remove one")


def _body(
    lines: list[str], header: int, delimiter: str, headings: list[str]
) -> Iterator[tuple[int, list[str]]]:
    width = len(headings)
    for number, cells in _split(lines, header, delimiter):
        trimmed = [cell.strip() for cell in cells]
        if any(trimmed[width:]):
            raise LineError(
                number,
                f"the row has {len(cells)} cells, but the header has {width}: "
                f"put quotes around a cell that holds {shown(delimiter)}",
            )
        if any(trimmed) and trimmed != headings:  # Joined files repeat their header.
            yield number, cells[:width] + [""] * (width - len(cells))


def _split(lines: list[str], header: int, delimiter: str) -> list[tuple[int, list[str]]]:
    # Leading spaces shift offsets, so they are padding only if the header is padded too.
    padded = f"{delimiter} " in lines[header - 1]
    reader = csv.reader(
        islice(lines, header, None), delimiter=delimiter, skipinitialspace=padded, strict=True
    )
    rows = []
    number = header + 1
    with suppress(csv.Error):
        for cells in reader:
            rows.append((number, cells))
            number = header + reader.line_num + 1
        return rows
    if delimiter == "\t":  # Databases write tab-separated files with no quoting: a quote is then just text.
        return [(at, line.rstrip("\r\n").split("\t")) for at, line in enumerate(lines[header:], header + 1)]
    raise LineError(number, 'a quoted cell is not closed properly: write a quote inside a cell as ""')
