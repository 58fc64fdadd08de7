"""Text as the encoders read it: chunks of tokens, each of which serves all the mentions in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from modeling.arrays import Bools, Ints
from modeling.records import Document, Entity

Place = tuple[Document, int, int]
"""A document, and where a mention starts and ends in its text."""

# Enough characters for a description's tokens, without tokenising an essay.
CHARACTERS_PER_TOKEN = 20


@dataclass(frozen=True)
class Chunk:
    """`ranges` (mentions, 2) are positions in `tokens`, and `rows` says which mentions those are.

    `surface` marks the tokens of every mention, even those not asked about, and `context` the text's others.
    """

    tokens: Ints
    surface: Bools
    context: Bools
    ranges: Ints
    rows: Ints

    def without_mentions(self, mask: int) -> "Chunk":
        """Equation 1: the counterfactual example."""
        return replace(self, tokens=np.where(self.surface, mask, self.tokens))

    def without_context(self, mask: int) -> "Chunk":
        """Equation 5, for counterfactual inference."""
        return replace(self, tokens=np.where(self.context, mask, self.tokens))


@dataclass(frozen=True)
class Chunker:
    """`definition` is the tokenizer as JSON. `opening` and `closing` are the tokens that frame a sequence."""

    definition: str
    opening: list[int]
    closing: list[int]
    mask: int
    padding: int

    def mentions(self, places: Sequence[Place], width: int, margin: int, *, fixed: bool) -> list[Chunk]:
        """Chunks of at most `width` tokens that hold each place once.

        `fixed` chunks are cut for all of a document's mentions, so that a mention is always read in the same
        text. Otherwise they are cut for these places alone, which makes them shorter.
        """
        by_document: dict[int, list[int]] = {}
        for row, (document, _, _) in enumerate(places):
            by_document.setdefault(id(document), []).append(row)
        room = width - len(self.opening) - len(self.closing)
        return [
            chunk
            for rows in by_document.values()
            for chunk in self._of_document(places, np.array(rows), room, margin, fixed)
        ]

    def descriptions(self, entities: Sequence[Entity], width: int) -> list[Chunk]:
        """A chunk for each entity, whose one range is all of it."""
        room, chunks = width - len(self.opening) - len(self.closing), []
        for row, entity in enumerate(entities):
            text = described(entity.name, entity)[: CHARACTERS_PER_TOKEN * width]
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids[:room] or [self.mask]
            whole = np.array([[0, len(ids)]])
            chunks.append(self._framed(ids, np.zeros(len(ids), bool), whole, np.array([row])))
        return chunks

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.definition)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A "[SEP]" in a user's text is text.
        tokenizer.encode_special_tokens = True
        return tokenizer

    def _of_document(
        self, places: Sequence[Place], rows: Ints, room: int, margin: int, fixed: bool
    ) -> Iterator[Chunk]:
        document = places[rows[0]][0]
        encoding = self._tokenizer.encode(document.text, add_special_tokens=False)
        ids, offsets = encoding.ids or [self.mask], np.array(encoding.offsets or [(0, 1)])
        every = _token_ranges([span[1:] for span in document.spans], offsets)
        surface = np.zeros(len(ids), bool)
        for first, last in every.tolist():
            surface[first:last] = True

        asked = _token_ranges([places[row][1:] for row in rows], offsets)
        for ranges in every, asked:
            ranges[:, 1] = np.minimum(ranges[:, 1], ranges[:, 0] + room - 2 * margin)
        windows = _windows(every if fixed else asked, room - 2 * margin)
        members: dict[tuple[int, int], list[int]] = {}
        for number, (first, last) in enumerate(asked.tolist()):
            members.setdefault(windows[first, last], []).append(number)
        for (first, last), numbers in members.items():
            start, end = max(0, first - margin), last + margin
            yield self._framed(ids[start:end], surface[start:end], asked[numbers] - start, rows[numbers])

    def _framed(self, ids: list[int], surface: Bools, ranges: Ints, rows: Ints) -> Chunk:
        before, after = np.zeros(len(self.opening), bool), np.zeros(len(self.closing), bool)
        return Chunk(
            np.array(self.opening + ids + self.closing),
            np.concatenate([before, surface, after]),
            np.concatenate([before, ~surface, after]),
            ranges + len(self.opening),
            rows,
        )


def described(name: str, entity: Entity) -> str:
    """The name, then the entity's description unless that only repeats it, or else its types."""
    rest = entity.description.removeprefix(entity.name).lstrip(" ,:;") or ", ".join(entity.types)
    return f"{name}: {rest}" if rest else name


def _token_ranges(spans: Sequence[tuple[int, int]], offsets: Ints) -> Ints:
    """(spans, 2). A span that the tokenizer drops, such as a space, takes the nearest token."""
    starts, ends = np.array(spans).T
    first = np.minimum(np.searchsorted(offsets[:, 1], starts, side="right"), len(offsets) - 1)
    return np.column_stack([first, np.maximum(np.searchsorted(offsets[:, 0], ends), first + 1)])


def _windows(ranges: Ints, room: int) -> dict[tuple[int, int], tuple[int, int]]:
    """For each range, the extent of the run of neighbours that it joins, which is at most `room` long."""
    runs: list[list[tuple[int, int]]] = []
    for first, last in sorted({(first, last) for first, last in ranges.tolist()}):
        if not runs or last - runs[-1][0][0] > room:
            runs.append([])
        runs[-1].append((first, last))
    extents = [(run[0][0], max(last for _, last in run)) for run in runs]
    return {member: extent for run, extent in zip(runs, extents, strict=True) for member in run}
