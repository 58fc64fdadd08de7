"""Accuracy against coverage: what a linker gets right when it answers only above some confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from modeling.evaluation.intervals import Estimate, estimate

THRESHOLDS = (*(step / 20 for step in range(20)), 0.97, 0.98, 0.99)
# A threshold that lets fewer answers through is met by luck too easily.
FEWEST_ANSWERS = 20


@dataclass(frozen=True, slots=True)
class Judged:
    """A linker's answer to a labelled mention, where NIL is an answer like any other."""

    cluster: str
    confidence: float
    right: bool


@dataclass(frozen=True, slots=True)
class Tradeoff:
    """`coverage` is the share of mentions at or above the threshold, and `accuracy` is among those."""

    threshold: float
    coverage: Estimate
    accuracy: Estimate


def tradeoffs(answers: Sequence[Judged]) -> list[Tradeoff]:
    clusters, right = [answer.cluster for answer in answers], [answer.right for answer in answers]
    found = []
    for threshold in THRESHOLDS:
        kept = [answer.confidence >= threshold for answer in answers]
        among_kept = estimate(list(compress(right, kept)), list(compress(clusters, kept)))
        found.append(Tradeoff(threshold, estimate(kept, clusters), among_kept))
    return found


def suggest(held_out: Sequence[Tradeoff], target: float) -> Tradeoff | None:
    """The lowest threshold at which held-out training labels were answered this accurately, if any."""
    enough = (tradeoff for tradeoff in held_out if tradeoff.accuracy.n >= FEWEST_ANSWERS)
    return next((tradeoff for tradeoff in enough if (tradeoff.accuracy.accuracy or 0) >= target), None)
