"""What every model gives the rest of Tightlink, and what it must offer to be stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from modeling.arrays import Floats
from modeling.features.examples import Examples, Pairs
from modeling.features.featurizer import Featurizer
from modeling.kb import KnowledgeBase
from modeling.records import Label
from modeling.settings import Settings

State = Mapping[str, Any]
"""A flat mapping whose values are NumPy arrays of numbers, or else JSON."""


@dataclass(frozen=True)
class Ranking:
    """A probability for each pair, and for each mention that of NIL.

    What a mention's probabilities leave short of one is the chance of an entity that is not a candidate.
    """

    pairs: Pairs
    probabilities: Floats
    nil: Floats

    @property
    def confidences(self) -> Floats:
        best = np.array(self.nil, np.float64)
        np.maximum.at(best, self.pairs.rows, self.probabilities)
        return best


class Model(Protocol):
    @classmethod
    def restore(cls, state: State, kb: KnowledgeBase) -> Self: ...

    def state(self) -> State: ...

    def rank(self, featurizer: Featurizer, examples: Examples) -> Ranking: ...

    @property
    def labelled_strings(self) -> frozenset[str]:
        """The folded strings of the mentions that it was trained on."""


class QuickModel(Model, Protocol):
    """A model that is fitted in one call, with no fine-tuning."""

    @classmethod
    def fit(
        cls,
        featurizer: Featurizer,
        examples: Examples,
        labels: Sequence[Label],
        settings: Settings,
        previous: Model | None,
    ) -> Self:
        """There may be no labels. `previous` is the model that this one follows in a project."""
