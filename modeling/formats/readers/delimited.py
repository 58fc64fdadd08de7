"""CSV and TSV, however a spreadsheet saved them."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from modeling.errors import InputError
from modeling.formats.columns import guessed
from modeling.formats.faults import LineError
from modeling.formats.limits import MAX_CELLS, MAX_FILE_BYTES
from modeling.formats.rows import tabular
from modeling.formats.source import Kind, Source
from modeling.formats.tables import TOP_LINES, Row, Table, header_in, table_of, usual_width

_DELIMITERS = "\t;,|"

csv.field_size_limit(MAX_FILE_BYTES)  # The default, 128 KiB, is less than a long document.


def _table(source: Source, kind: Kind) -> Table:
    lines = io.StringIO(source.text, newline="").readlines()
    if lines and re.fullmatch(r'"?sep=.\s*"?\s*', lines[0]):  # Excel's hint is no row.
        lines[0] = "\n"
    options = source.options
    tops = {delimiter: _top(lines, delimiter) for delimiter in _DELIMITERS}
    named = {}
    for delimiter, top in tops.items():
        top = top if options.header is None else [row for row in top if row[0] == options.header]
        if line := header_in(top, kind, options):
            named[delimiter] = line
    if named:
        delimiter = max(named, key=lambda d: (len(dict(tops[d])[named[d]]), -named[d], d == _usual(source)))
    else:
        delimiter = max(tops, key=lambda d: _evenness(tops[d]))
        delimiter = delimiter if _evenness(tops[delimiter]) else _usual(source)
    if source.text.count(delimiter) > MAX_CELLS:
        raise InputError(f"the table has more cells than the limit, {MAX_CELLS:,}")
    header = named.get(delimiter) if options.header is None else options.header
    rows = _split(lines, max((header or 0) - 1, 0), delimiter, headed=bool(header))
    return replace(table_of(rows, header, kind, options), delimiter=delimiter)


def _usual(source: Source) -> str:
    return "," if source.suffix == ".csv" else "\t"


def _top(lines: list[str], delimiter: str) -> list[Row]:
    """Line by line, so that a stray quote in a title cannot swallow the header."""
    top = [(number, line[:100_000]) for number, line in enumerate(lines[:TOP_LINES], 1) if line.strip()]
    return [(number, next(csv.reader([line], delimiter=delimiter))) for number, line in top]


def _evenness(top: list[Row]) -> float:
    """The share of the rows that split into the usual number of cells, if most do."""
    if usual_width(top) < 2:
        return 0
    widths = [len(cells) for _, cells in top]
    share = max(map(widths.count, widths)) / len(top)
    return share if share > 0.5 else 0


def _split(lines: list[str], skipped: int, delimiter: str, *, headed: bool) -> list[Row]:
    # Leading spaces shift offsets, so they are padding only if the header is padded too.
    padded = headed and f"{delimiter} " in "".join(lines[skipped : skipped + 1])
    reader = csv.reader(
        islice(lines, skipped, None), delimiter=delimiter, skipinitialspace=padded, strict=True
    )
    rows = []
    number = skipped + 1
    with suppress(csv.Error):
        for cells in reader:
            rows.append((number, cells))
            number = skipped + reader.line_num + 1
        return rows
    if delimiter == "\t":  # Databases write tab-separated files with no quoting: a quote is then just text.
        return [(at, line.rstrip("\r\n").split("\t")) for at, line in enumerate(lines[skipped:], skipped + 1)]
    raise LineError(number, 'a quoted cell is not closed properly: write a quote inside a cell as ""')


def _has_header(source: Source) -> bool:
    """A .txt file of documents is a table only if its first line says so."""
    first = re.match(r"[^\r\n]{0,500}", source.head)
    cells = re.split(r"[\t;,|]", first[0]) if first else []
    return {"id", "text"} <= guessed(cells, "documents").keys()


FORMAT = tabular("csv", "CSV or TSV", (".csv", ".tsv", ".tab", ".txt", ""), _has_header, _table)
