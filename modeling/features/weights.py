"""The weights that dense features start from, which are all that a linker with no labels has.

`benchmarks/starting_weights.py` fits them. There is a set for each kind of mention, because a prior, or an
alias that matches, changes what every other feature is worth.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from modeling.arrays import Floats, Ints

Weights = Mapping[str, float]

# A mention's candidates were given, or retrieved for a string that does or does not match an alias.
KINDS = GIVEN, MATCHED, UNMATCHED = range(3)


@dataclass(frozen=True)
class StartingWeights:
    given: Weights
    matched: Weights
    unmatched: Weights
    not_in_kb: Weights
    not_listed: Weights

    def scores(self, features: Mapping[str, Floats], kinds: Ints) -> Floats:
        scores = np.zeros(len(kinds), np.float32)
        for kind, weights in zip(KINDS, (self.given, self.matched, self.unmatched), strict=True):
            if (chosen := kinds == kind).any():
                scores = np.where(chosen, weighted_sum(weights, features), scores)
        return scores


def weighted_sum(weights: Weights, features: Mapping[str, Floats]) -> Floats:
    """A feature without a weight counts for nothing, so a linker outlives the addition of features."""
    total = np.zeros(len(next(iter(features.values()))), np.float32)
    for name, values in features.items():
        if weights.get(name):
            total += np.float32(weights[name]) * values
    return total


STARTING_WEIGHTS = StartingWeights(**json.loads((files(__package__) / "starting_weights.json").read_text()))
