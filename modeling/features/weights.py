"""The weights that dense features start from, which are all that a linker with no labels has.

`benchmarks/starting_weights.py` fits them. Mentions with given candidates have a set of their own,
because a prior changes what every other feature is worth.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from modeling.arrays import Bools, Floats

Weights = Mapping[str, float]


@dataclass(frozen=True)
class StartingWeights:
    retrieved: Weights
    given: Weights
    not_in_kb: Weights
    not_listed: Weights

    def scores(self, features: Mapping[str, Floats], given: Bools) -> Floats:
        return np.where(given, weighted_sum(self.given, features), weighted_sum(self.retrieved, features))


def weighted_sum(weights: Weights, features: Mapping[str, Floats]) -> Floats:
    """A feature without a weight counts for nothing, so a linker outlives the addition of features."""
    total = np.zeros(len(next(iter(features.values()))), np.float32)
    for name, values in features.items():
        if weights.get(name):
            total += np.float32(weights[name]) * values
    return total


STARTING_WEIGHTS = StartingWeights(**json.loads((files(__package__) / "starting_weights.json").read_text()))
