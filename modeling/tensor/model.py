"""`tensor`: the paper's bilinear score plus dense features, label memory and NIL."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from modeling.arrays import Floats, list_softmax
from modeling.features.examples import Examples
from modeling.features.featurizer import Featurizer
from modeling.features.weights import StartingWeights, Weights, weighted_sum
from modeling.kb import KnowledgeBase
from modeling.ranking import Model, Ranking, State
from modeling.records import Label
from modeling.settings import Settings
from modeling.tensor.evidence import Evidence, label_groups
from modeling.tensor.gate import LISTED, NOT_IN_KB, Gate
from modeling.tensor.likelihood import Likelihood
from modeling.tensor.parameters import Parameters, answer_matrix, targets_of
from modeling.tensor.tuning import Tuning, folds_of, strengthened, tune

FEATURE_VARIANCE = 1.0
SCALE_VARIANCE = 0.02


@dataclass(frozen=True)
class TensorModel:
    """A dense feature's weight is `scale` times its starting weight, plus its entry in `changes`."""

    parameters: Parameters
    start: StartingWeights
    scale: float
    changes: Weights
    gate: Gate
    completion: str
    tuning: Tuning

    @classmethod
    def fit(
        cls,
        featurizer: Featurizer,
        examples: Examples,
        labels: Sequence[Label],
        settings: Settings,
        previous: Model | None,
    ) -> Self:
        kb, views, start = featurizer.kb, examples.views, featurizer.weights
        answers, groups = answer_matrix(labels, kb), label_groups(examples)
        evidence = Evidence.of(
            featurizer, start, examples, views, answers, groups[:, None] != groups[None, :]
        )
        pairs, bilinear = evidence.pairs, evidence.bilinear
        likelihood = Likelihood(
            offsets=pairs.offsets,
            targets=targets_of(answers, pairs),
            start=evidence.scores,
            features=np.column_stack([evidence.scores, *pairs.features.values()]).astype(np.float64),
            variances=np.array([SCALE_VARIANCE] + [FEATURE_VARIANCE] * len(pairs.features)),
            kernel=bilinear.kernel,
        )
        tuning = previous.tuning if isinstance(previous, cls) else Tuning()
        if tuning.outgrown_by(len(labels)):
            completion = bilinear.held_out_completion if settings.completion == "scaled" else None
            tuning = tune(likelihood, folds_of(groups, settings.seed), completion)
        fit = strengthened(likelihood, tuning.strength).minimise()
        return cls(
            parameters=bilinear.parameters(kb, views, answers, tuning.strength * fit.coefficients),
            start=start,
            scale=1 + float(fit.weights[0]),
            changes=dict(zip(pairs.features, fit.weights[1:].tolist(), strict=True)),
            gate=Gate.fit(evidence.gate_features, evidence.likeness, evidence.outcomes(answers), start),
            completion=settings.completion,
            tuning=tuning,
        )

    def rank(self, featurizer: Featurizer, examples: Examples) -> Ranking:
        parameters = self.parameters
        evidence = Evidence.of(featurizer, self.start, examples, parameters.labelled, parameters.answers)
        pairs = evidence.pairs
        dense: Floats = self.scale * evidence.scores + weighted_sum(self.changes, pairs.features)
        scores = evidence.bilinear.scores(dense, parameters, self.completion, self.tuning)
        outcomes = self.gate.probabilities(evidence.gate_features, evidence.likeness)
        probabilities = list_softmax(scores, pairs.offsets) * outcomes[pairs.rows, LISTED]
        return Ranking(replace(pairs, features={}), probabilities, outcomes[:, NOT_IN_KB])

    @property
    def labelled_strings(self) -> frozenset[str]:
        return frozenset(self.parameters.labelled.string)

    def state(self) -> State:
        return {
            **self.parameters.state(),
            **{f"gate.{name}": value for name, value in asdict(self.gate).items()},
            "start": asdict(self.start),
            "scale": self.scale,
            "changes": self.changes,
            "completion": self.completion,
            "tuning": asdict(self.tuning),
        }

    @classmethod
    def restore(cls, state: State, kb: KnowledgeBase) -> Self:
        return cls(
            parameters=Parameters.restore(state, kb),
            start=StartingWeights(**state["start"]),
            scale=state["scale"],
            changes=state["changes"],
            gate=Gate(state["gate.not_in_kb"], state["gate.not_listed"], state["gate.coefficients"]),
            completion=state["completion"],
            tuning=Tuning(**state["tuning"]),
        )
