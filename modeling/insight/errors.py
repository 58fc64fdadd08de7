"""The kinds of mistake that a linker makes, each of which has a different cure."""

from collections.abc import Collection
from typing import Literal

from modeling.evaluation.metrics import Outcome

ErrorKind = Literal["not_a_candidate", "overshadowed", "wrong_nil", "other"]


def error_kind(outcome: Outcome, candidates: Collection[str]) -> ErrorKind | None:
    """None for a right answer. The first cause that applies is the one that counts."""
    if outcome.answered_right:
        return None
    if outcome.in_kb and not any(entity in candidates for entity in outcome.label.entities):
        return "not_a_candidate"
    if not outcome.in_kb or outcome.entity is None:
        return "wrong_nil"
    return "overshadowed" if outcome.entity == outcome.prior_choice else "other"
