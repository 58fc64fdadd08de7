"""Whether a mention's entity is among its candidates, elsewhere in the KB, or not in the KB at all.

This is a small model of its own, so that NIL answers cannot disturb the ranking of entities.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Ints, list_max, list_ranks, list_softmax, list_sums
from modeling.features.examples import Pairs
from modeling.features.weights import GIVEN, MATCHED, StartingWeights, Weights, weighted_sum
from modeling.tensor.likelihood import Likelihood
from modeling.tensor.memory import Likeness

LISTED, NOT_IN_KB, NOT_LISTED = range(3)
OF_BEST_CANDIDATE = (
    "similarity",
    "same_stems",
    "string_alias",
    "string_passage",
    "mention_profile",
    "context_profile",
    "document_profile",
    "document_words",
    "popularity",
    "prior",
)
FEATURE_VARIANCE = 1.0
BIAS_VARIANCE = 4.0
VECTOR_VARIANCE = 1.0
IMPOSSIBLE = -30.0


def gate_features(pairs: Pairs, scores: Floats, kinds: Ints) -> dict[str, Floats]:
    """For each mention, how well its best candidate by `scores` fits it."""
    best = list_ranks(scores, pairs.offsets) == 0
    counts = np.diff(pairs.offsets)
    features = {
        name: list_sums(pairs.features[name][best], pairs.rows[best], len(counts))
        for name in OF_BEST_CANDIDATE
    }
    return features | {
        "bias": np.ones(len(counts)),
        "given": (kinds == GIVEN) * 1.0,
        "given_count": (kinds == GIVEN) * np.log1p(counts) / 3,
        "matched": (kinds == MATCHED) * 1.0,
        "no_candidates": (counts == 0) * 1.0,
        "lead": list_max(list_softmax(scores, pairs.offsets), pairs.offsets),
    }


@dataclass(frozen=True)
class Gate:
    """`coefficients` is (labelled mentions, 3): what each says about the mentions that resemble it."""

    not_in_kb: Weights
    not_listed: Weights
    coefficients: Floats

    @classmethod
    def fit(
        cls, features: Mapping[str, Floats], likeness: Likeness, outcomes: Ints, start: StartingWeights
    ) -> "Gate":
        untrained = cls(start.not_in_kb, start.not_listed, np.zeros((len(outcomes), 3)))
        similarities = _similarities(likeness)
        variances = [BIAS_VARIANCE if name == "bias" else FEATURE_VARIANCE for name in features]
        fit = Likelihood(
            offsets=3 * np.arange(len(outcomes) + 1),
            targets=np.eye(3)[outcomes].ravel(),
            start=untrained._scores(features, likeness).ravel(),
            features=design_matrix(features),
            variances=np.tile(variances, 2),
            kernel=lambda coefficients: (similarities @ coefficients.reshape(-1, 3)).ravel(),
        ).minimise()
        weights = [
            {name: prior.get(name, 0.0) + change for name, change in zip(features, changes, strict=True)}
            for prior, changes in zip(
                (start.not_in_kb, start.not_listed), fit.weights.reshape(2, -1).tolist(), strict=True
            )
        ]
        return cls(weights[0], weights[1], fit.coefficients.reshape(-1, 3))

    def probabilities(self, features: Mapping[str, Floats], likeness: Likeness) -> Floats:
        """(mentions, 3)"""
        scores = self._scores(features, likeness)
        return list_softmax(scores.ravel(), 3 * np.arange(len(scores) + 1)).reshape(-1, 3)

    def _scores(self, features: Mapping[str, Floats], likeness: Likeness) -> Floats:
        linear = [
            IMPOSSIBLE * features["no_candidates"],
            weighted_sum(self.not_in_kb, features),
            weighted_sum(self.not_listed, features),
        ]
        return np.column_stack(linear) + _similarities(likeness) @ self.coefficients


def design_matrix(features: Mapping[str, Floats]) -> Floats:
    """(3 × mentions, 2 × features): a row for each outcome, and a set of columns for all but the first."""
    values = np.column_stack(list(features.values()))
    design = np.zeros((len(values), 3, 2, len(features)))
    design[:, NOT_IN_KB, 0] = design[:, NOT_LISTED, 1] = values
    return design.reshape(3 * len(values), 2 * len(features))


def _similarities(likeness: Likeness) -> Floats:
    return VECTOR_VARIANCE * (likeness.string + likeness.mention + likeness.same_string)
