"""The attention matrix A in words, around one mention."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from modeling.arrays import Floats, Ints
from modeling.sparse import indexed, vocabulary_of
from modeling.tensor.parameters import Parameters

HEATMAP_ROWS, HEATMAP_COLUMNS = 12, 10
# A pair that no label has shown counts as guessed once completion gives it this much.
GUESSED = 0.5


@dataclass(frozen=True)
class WordPair:
    context: str
    description: str
    value: float


@dataclass(frozen=True)
class Heatmap:
    """A `before` and A* `after` completion, as in Figure 7 of Primadhanty and Quattoni.

    The first `own_rows` context words are the mention's. The rest are those that labels tie most strongly to
    the same description words, from which completion draws its guesses.
    """

    context_words: list[str]
    own_rows: int
    description_words: list[str]
    before: list[list[float]]
    after: list[list[float]]


class Attention:
    """A has a row only for the words that some labelled mention had in its context."""

    def __init__(self, parameters: Parameters, context: Sequence[str]) -> None:
        self._parameters = parameters
        labelled = list(parameters.labelled.context_words)
        vocabulary = vocabulary_of(labelled)
        self._contexts = indexed(labelled, vocabulary)
        self._context_words = list(vocabulary)
        self._description_words = list(parameters.kb.description_vocabulary)
        self._own = indexed([context], vocabulary).indices

    def total(self, entity: int) -> float:
        """The sum of A over the mention's context words and the entity's description words."""
        return float(self._cells(self._columns(entity))[self._own].sum())

    def strongest(self, entity: int, scale: float, count: int) -> list[WordPair]:
        """The largest terms of `scale * total(entity)`, for or against."""
        columns = self._columns(entity)
        cells = scale * self._cells(columns)[self._own]
        largest = np.unravel_index(np.argsort(-np.abs(cells), None, kind="stable")[:count], cells.shape)
        return [
            WordPair(
                self._context_words[self._own[p]], self._description_words[columns[q]], float(cells[p, q])
            )
            for p, q in zip(*largest, strict=True)
            if cells[p, q]
        ]

    def heatmap(self, entities: Sequence[int]) -> Heatmap:
        """Rows and columns are taken in turn from those with the most weight and with the most guesses."""
        words = np.array([*dict.fromkeys(chain(*map(self._columns, entities)))], np.int64)
        cells, own = self._cells(words), self._own
        if not cells.any():
            return Heatmap([], 0, [], [], [])
        completion = self._parameters.completion
        guesses = (cells[own] == 0) * (completion.cells(own, words) >= GUESSED)
        chosen = np.sort(_in_turn(HEATMAP_COLUMNS, cells[own].T, guesses.T, cells.T))
        columns, cells = words[chosen], cells[:, chosen]

        own = own[_in_turn(HEATMAP_ROWS * 2 // 3, cells[own], guesses[:, chosen])]
        others = _in_turn(HEATMAP_ROWS, cells)
        rows = np.concatenate([own, others[~np.isin(others, self._own)]])[:HEATMAP_ROWS]
        return Heatmap(
            context_words=[self._context_words[row] for row in rows],
            own_rows=len(own),
            description_words=[self._description_words[column] for column in columns],
            before=cells[rows].tolist(),
            after=completion.cells(rows, columns).tolist(),
        )

    def _columns(self, entity: int) -> Ints:
        return self._parameters.kb.description_words[[entity]].indices

    def _cells(self, columns: Ints) -> Floats:
        """(all context words, columns)"""
        return (self._contexts.T @ self._parameters.word_profiles[:, columns]).toarray()


def _in_turn(count: int, *tables: Floats) -> Ints:
    """Up to `count` rows: the heaviest of each table, then the next of each, and none that is empty."""
    weights = [np.abs(table).sum(axis=1) for table in tables]
    orders = [np.argsort(-weight, kind="stable")[: np.count_nonzero(weight)] for weight in weights]
    rows = dict.fromkeys(row for row in chain(*zip_longest(*orders)) if row is not None)
    return np.array([*rows][:count], np.int64)
