"""Rebuilds a text from pieces that state their offsets, in whichever unit a tool counts."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

from modeling.formats.marks import Mark
from modeling.formats.source import Source

Unit = Literal["characters", "UTF-16 units", "bytes"]
Pieces = Sequence[tuple[int, str]]

_WIDEST_GAP = 32


def laid_out(pieces: Pieces, marks: Sequence[Mark], unit: Unit) -> tuple[str, list[Mark]]:
    """The text, with line breaks in the gaps, and the marks moved to its code points."""
    pieces = sorted(pieces, key=lambda piece: piece[0]) or [(0, "")]
    offsets = [offset for offset, _ in pieces]
    boundaries = [_boundaries(text, unit) for _, text in pieces]
    parts, starts, length, stated_end = [], [], 0, 0
    for (offset, text), bounds in zip(pieces, boundaries, strict=True):
        gap = min(offset - stated_end, _WIDEST_GAP) if offset >= stated_end else 1
        parts.append("\n" * gap + text)
        starts.append(length + gap)
        length, stated_end = length + gap + len(text), offset + bounds[-1]

    def moved(offset: int, *, end: bool) -> int:
        piece = max(bisect_right(offsets, offset - end) - 1, 0)
        inside, bounds = offset - offsets[piece], boundaries[piece]
        beyond = min(inside, 0) + max(inside - bounds[-1], 0)
        return starts[piece] + bisect_left(bounds, inside - beyond) + beyond

    return "".join(parts), [
        replace(
            mark, ranges=tuple((moved(start, end=False), moved(end, end=True)) for start, end in mark.ranges)
        )
        for mark in marks
    ]


def fitted(source: Source, pieces: Pieces, marks: Sequence[Mark], other: Unit) -> tuple[str, list[Mark]]:
    """Counts in characters, unless only the `other` unit gives every mark its stated text."""
    text, moved = laid_out(pieces, marks, "characters")
    if not all(mark.fits(text) for mark in moved):
        other_text, other_moved = laid_out(pieces, marks, other)
        if all(mark.fits(other_text) for mark in other_moved):
            source.count(f"Documents whose offsets count {other}, converted to characters")
            return other_text, other_moved
    return text, moved


def _boundaries(text: str, unit: Unit) -> Sequence[int]:
    """The offset, in the unit, of each character and of the end."""
    if unit == "characters" or text.isascii():
        return range(len(text) + 1)
    if unit == "bytes":
        return [0, *accumulate(len(character.encode()) for character in text)]
    return [0, *accumulate(1 + (character > "\uffff") for character in text)]
