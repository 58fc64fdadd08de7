"""How far experts agree on the mentions that two of them answered."""

import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from django.db.models import Count

from annotator.kb import proposals
from annotator.labeling.models import Assignment
from annotator.projects.models import Project

RESAMPLES = 400
# With fewer mentions, resampling them says too little about the interval.
ENOUGH_FOR_INTERVAL = 20


@dataclass(frozen=True)
class Agreement:
    n: int
    agreed: int
    alpha: float | None
    low: float | None = None
    high: float | None = None


def alpha(units: Sequence[Sequence[Hashable]]) -> float | None:
    """Krippendorff's alpha for nominal values, two or more to a unit. None if they never vary."""
    totals = Counter(value for unit in units for value in unit)
    expected = _differing_pairs(totals)
    observed = sum(_differing_pairs(Counter(unit)) / (len(unit) - 1) for unit in units if len(set(unit)) > 1)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _differing_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())


def measure(project: Project) -> Agreement:
    """On the experts' own latest answers, whatever an admin decided. Spans are not compared."""
    answered = project.assignments.filter(state=Assignment.State.ANSWERED)
    twice = answered.values("pick").annotate(answers=Count("id")).filter(answers__gt=1).values("pick")
    replaced = proposals.replacements(project, keep_pending=True)
    by_pick: dict[int, list[Hashable]] = defaultdict(list)
    for assignment in answered.filter(pick__in=twice).select_related("answer").order_by("pick"):
        assert assignment.answer
        label = proposals.resolved(assignment.answer.label, replaced)
        by_pick[assignment.pick_id].append((label.rejected, frozenset(label.entities)))

    units = list(by_pick.values())
    figures = len(units), sum(len(set(unit)) == 1 for unit in units), alpha(units)
    if len(units) < ENOUGH_FOR_INTERVAL or figures[0] == figures[1]:
        return Agreement(*figures)
    draw = random.Random(0).choices
    resampled = [alpha(draw(units, k=len(units))) for _ in range(RESAMPLES)]
    low, *_, high = statistics.quantiles([value for value in resampled if value is not None], n=40)
    return Agreement(*figures, low, high)
