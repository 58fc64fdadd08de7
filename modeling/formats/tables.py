"""Finds the table in a grid of cells: below a title, with or without a header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from modeling.errors import InputError
from modeling.formats import columns
from modeling.formats.columns import Columns
from modeling.formats.limits import MAX_CELLS, MAX_COLUMNS
from modeling.formats.options import ReadOptions
from modeling.formats.source import Kind

Row = tuple[int, list[str]]
"""A line's number and its cells."""

TOP_LINES = 50

_HEADINGS_SEARCHED = 500


@dataclass(frozen=True, slots=True)
class Table:
    """`header` is the line of the `headings`, or 0 if there is none and they are blank."""

    header: int
    headings: list[str]
    columns: Columns
    body: Sequence[Row]
    delimiter: str = ""
    sheets: tuple[str, ...] = ()
    sheet: str = ""

    def rows(self) -> Iterator[Row]:
        """Those that hold something, at least as wide as the headings."""
        width = len(self.headings)
        for line, cells in self.body:
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed) and trimmed != self.headings:  # Joined files repeat their header.
                yield line, cells + [""] * (width - len(cells))

    def cell(self, cells: list[str], field: str) -> str:
        return cells[self.columns[field][0]] if field in self.columns else ""

    def title(self, index: int) -> str:
        return self.headings[index] or f"column {index + 1}"


def header_in(top: Sequence[Row], kind: Kind, options: ReadOptions) -> int | None:
    """The first line that names the columns asked for, or else the needed fields."""
    asked = {name for field in options.columns for name in options.columns_for(field) if not name.isdigit()}
    asked = set(map(columns.folded, asked))
    width = usual_width(top)
    for line, cells in top:
        cells = cells[:_HEADINGS_SEARCHED]
        fields = columns.guessed(cells, kind)
        named = (
            asked <= set(map(columns.folded, cells)) if asked else fields.keys() >= {*columns.NEEDED[kind]}
        )
        # One word may be a title or a short document, so it counts only as the first of the full rows.
        if named and (len(fields) > 1 or asked or line == next(n for n, row in top if _width(row) >= width)):
            return line
    return None


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(_width(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def table_of(rows: Sequence[Row], header: int | None, kind: Kind, options: ReadOptions) -> Table:
    """`header` is the line of the headings, 0 for none, or None to judge by the cells."""
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    if header is None:
        header = _judged(rows[:TOP_LINES], kind)
    headings = next(([cell.strip() for cell in cells] for line, cells in rows if line == header), None)
    if header and headings is None:
        raise InputError(f"the header cannot be on line {header}, which is blank")
    body = [row for row in rows if row[0] > header]
    if headings is None:
        headings = [""] * max((_width(cells) for _, cells in body), default=0)
    if len(headings) > MAX_COLUMNS or len(headings) * len(body) > MAX_CELLS:
        raise InputError(
            f"the table is larger than the limit, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        )
    sample = [(cells + [""] * len(headings))[: len(headings)] for _, cells in body[:TOP_LINES]]
    guess = columns.completed(columns.guessed(headings, kind), sample, kind, headed=bool(header))
    if not header and options.columns:
        guess = {field: guess[field] for field in columns.NEEDED[kind] if field in guess}
    return Table(header, headings, columns.chosen(guess, headings, kind, options), body)


def _judged(top: list[Row], kind: Kind) -> int:
    """The line of a header in unfamiliar words, or 0."""
    wide = usual_width(top) > 1
    start = next((i for i, (_, cells) in enumerate(top) if not wide or sum(map(bool, cells)) > 1), 0)
    if len(top) - start < 2:
        return 0
    (line, first), rest = top[start], [cells for _, cells in top[start + 1 :]]
    shortest = min(max(map(len, cells)) for cells in rest)
    over_ids = any(
        cell.strip() and not columns.is_id_like(cell) and all(map(columns.is_id_like, below))
        for cell, *below in zip(first, *rest, strict=False)
    )
    over_texts = (
        kind == "documents" and 2 * max(map(len, first)) < shortest and len(max(first, key=len).split()) < 3
    )
    named = columns.guessed(first, kind) and not any(map(columns.is_id_like, first))
    return line if over_ids or over_texts or named else 0


def _width(cells: list[str]) -> int:
    return next((index for index in range(len(cells), 0, -1) if cells[index - 1].strip()), 0)
