"""The forecast of a project's curve, and the advice on stopping that follows from it."""

import math
from typing import Any

import numpy as np

from annotator.labeling import labels
from annotator.labeling.models import ScoredOn
from annotator.projects.models import Project
from annotator.training import versions
from annotator.training.models import Version
from modeling.arrays import Floats
from modeling.insight import advice
from modeling.insight.forecast import FEWEST_LABELS, FEWEST_SCORED, Forecast, checkpoints, forecast

DRAWN_POINTS = 40
GOAL_STEPS = (*(step / 20 for step in range(1, 20)), 0.97, 0.99)


def outlook(project: Project, goal: float | None = None) -> dict[str, Any]:
    """With no goal, takes the next round figure above the accuracy now."""
    newest = versions.latest(project)
    curves, right = _fit(project, newest) if newest else (None, [])
    found = {
        "goal": goal,
        "verdict": "too_early",
        "labels": newest.labels if newest else 0,
        "n": len(right),
        "fewest_labels": FEWEST_LABELS,
        "fewest_scored": FEWEST_SCORED,
    }
    if not newest or not curves:
        return found | {"points": []}

    if goal is None:
        now = max(np.median(curves.accuracies([0])), np.mean(right))
        goal = next((step for step in GOAL_STEPS if step > now + 0.01), GOAL_STEPS[-1])
    needed = curves.labels_to_reach(goal)
    labels_needed = _spread(needed)
    steps = np.unique(np.linspace(0, curves.reach, DRAWN_POINTS).round().astype(int)).tolist()
    audits = labels.audit_counts(project)["answered"]

    def cost(more: float) -> int:
        """Answers for so many more training labels, with the audit answers that must go with them."""
        if newest.series.scored_on != ScoredOn.AUDIT or not more:
            return round(more)
        owed = (project.spent - audits + more) * project.audit_share / (1 - project.audit_share)
        return round(more + max(0, owed - audits))

    return found | {
        "goal": goal,
        "verdict": advice.verdict(curves, goal),
        "reach": curves.reach,
        "chance": float(np.isfinite(needed).mean()),
        "labels_needed": labels_needed,
        "answers_needed": {name: more and cost(more) for name, more in labels_needed.items()},
        "next_labels": advice.NEXT_LABELS,
        "gain": _spread(advice.next_gains(curves)),
        "points": [
            {"labels": newest.labels + more, "spent": newest.spent + cost(more), "accuracy": _spread(column)}
            for more, column in zip(steps, curves.accuracies(steps).T, strict=True)
        ],
    }


def _fit(project: Project, newest: Version) -> tuple[Forecast | None, list[bool]]:
    """The forecast, and whether the newest version gets each scored mention right."""
    history = list(versions.of_series(project).filter(model=newest.model, number__lte=newest.number))
    fitted = [history[position] for position in checkpoints([version.labels for version in history])]
    reserve = versions.labelled_reserve(project, newest.series)
    outcomes = [[mark.outcome for mark in versions.marked(version, reserve)] for version in fitted]
    right = np.array([[outcome.answered_right for outcome in row] for row in outcomes], bool)
    clusters = [outcome.cluster for outcome in outcomes[-1]]
    return forecast([version.labels for version in fitted], right, clusters), right[-1].tolist()


def _spread(draws: Floats) -> dict[str, float | None]:
    """The median and the 95% interval, with None for what is out of reach."""
    found = np.quantile(draws, [0.5, 0.025, 0.975], method="nearest").tolist()
    names = ("likely", "low", "high")
    return {name: value if math.isfinite(value) else None for name, value in zip(names, found, strict=True)}
