"""Whether more labels are worth an expert's time."""

from typing import Literal

import numpy as np

from modeling.insight.forecast import Forecast

Verdict = Literal["too_early", "reached", "continue", "levelling_off", "unclear"]

NEXT_LABELS = 100
WORTHWHILE_GAIN = 0.01
# Stopping short of the goal in the belief that it is met is the dearer mistake, so it takes more evidence.
SURE_OF_GOAL = 0.975
SURE_OF_GAIN = 0.8


def next_gains(curves: Forecast) -> np.ndarray:
    """For each curve, the accuracy that `NEXT_LABELS` more labels add."""
    now, later = curves.accuracies([0, NEXT_LABELS]).T
    return later - now


def verdict(curves: Forecast | None, goal: float) -> Verdict:
    if curves is None:
        return "too_early"
    if np.mean(curves.accuracies([0]) >= goal) >= SURE_OF_GOAL:
        return "reached"
    worthwhile = np.mean(next_gains(curves) >= WORTHWHILE_GAIN)
    if worthwhile >= SURE_OF_GAIN:
        return "continue"
    return "levelling_off" if worthwhile <= 1 - SURE_OF_GAIN else "unclear"
