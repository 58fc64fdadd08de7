"""What a strategy chooses from, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from modeling.corpus import Corpus
from modeling.features.examples import Examples
from modeling.linker import Linker
from modeling.records import Span


class Pick(NamedTuple):
    """A mention to label, and a line for the admin on why."""

    span: Span
    reason: str


@dataclass(frozen=True)
class Pool:
    """`spans` begins with the `taken` mentions, the labelled ones first; a strategy picks from the others.

    Those come in a random order fixed by `seed`, which is how ties are broken. `linker` is called only by a
    strategy that wants the model's opinion.
    """

    corpus: Corpus
    spans: Sequence[Span]
    labelled: int
    taken: int
    seed: int
    linker: Callable[[], Linker]

    @cached_property
    def examples(self) -> Examples:
        return self.corpus.examples(self.spans)


Strategy = Callable[[Pool, int], list[Pick]]
"""Returns exactly as many distinct picks as it is asked for, which is never more than are free."""
