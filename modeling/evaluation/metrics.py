"""Accuracy of a linker's answers against labels. docs/methods.md defines each figure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

from modeling.evaluation.intervals import Estimate, estimate
from modeling.records import Label, Prediction


@dataclass(frozen=True, slots=True)
class Outcome:
    """One labelled mention: the linker's answer (None is NIL), its best-ranked entity, and the prior's."""

    cluster: str
    label: Label
    entity: str | None
    best: str | None
    prior_choice: str | None

    @classmethod
    def of(cls, cluster: str, label: Label, prediction: Prediction, prior_choice: str | None = None) -> Self:
        best = prediction.candidates[0].id if prediction.candidates else None
        return cls(cluster, label, prediction.entity, best, prior_choice)

    @property
    def in_kb(self) -> bool:
        return bool(self.label.entities)

    @property
    def overshadowed(self) -> bool:
        return self.in_kb and self.prior_choice not in self.label.entities

    @property
    def answered_right(self) -> bool:
        return self.entity in self.label.entities if self.in_kb else self.entity is None

    @property
    def ranked_right(self) -> bool:
        return self.best in self.label.entities


_COUNTED: dict[str, Callable[[Outcome], bool]] = {
    "overall": lambda outcome: not outcome.label.rejected,
    "in_kb": lambda outcome: outcome.in_kb,
    "sha": lambda outcome: outcome.overshadowed,
    "top": lambda outcome: outcome.in_kb and not outcome.overshadowed,
}
METRICS = tuple(_COUNTED)


def accuracy(outcomes: Iterable[Outcome], metric: str) -> Estimate:
    counted = [outcome for outcome in outcomes if _COUNTED[metric](outcome)]
    correct = [outcome.answered_right if metric == "overall" else outcome.ranked_right for outcome in counted]
    return estimate(correct, [outcome.cluster for outcome in counted])
