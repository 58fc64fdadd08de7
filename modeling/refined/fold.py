"""How the three models did on the early-stopping fold. The web process may import this: it needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class FoldScore:
    """Overall accuracy, and the mean of minus the log probability of the right answer, on `labels` labels.

    These compare models. They do not estimate accuracy: the labels were chosen for being hard, and the same
    ones stopped the training and set the weights.
    """

    labels: int
    accuracy: float
    loss: float


def recommended(scores: Mapping[str, FoldScore]) -> str:
    """The model to export. With too few labels for a fold there are no scores, and it is `tensor`."""
    return max(scores, key=lambda model: (scores[model].accuracy, -scores[model].loss), default="tensor")
