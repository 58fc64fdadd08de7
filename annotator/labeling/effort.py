"""What each expert has done."""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from annotator.labeling.models import Assignment, Pick
from annotator.projects.models import Project


@dataclass
class Effort:
    username: str = ""
    answers: int = 0
    skips: int = 0
    added: int = 0
    corrected: int = 0
    entities: set[str] = field(default_factory=set)
    times: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return math.fsum(self.times)

    @property
    def median_seconds(self) -> float | None:
        return statistics.median(self.times) if self.times else None


def by_expert(project: Project, **filters: object) -> dict[int, Effort]:
    """By user id, for everyone who has answered, member or not."""
    efforts: dict[int, Effort] = defaultdict(Effort)
    done = (Assignment.State.ANSWERED, Assignment.State.SKIPPED)
    assignments = project.assignments.filter(state__in=done, **filters).order_by("expert")
    for row in assignments.values(
        *("expert", "expert__username", "state", "seconds", "answer__entities"),
        *("answer__start", "answer__end", "pick__start", "pick__end", "pick__origin"),
    ):
        effort = efforts[row["expert"]]
        effort.username = row["expert__username"]
        effort.times.append(row["seconds"])
        if row["state"] == Assignment.State.SKIPPED:
            effort.skips += 1
            continue
        effort.answers += 1
        effort.entities.update(row["answer__entities"])
        effort.added += row["pick__origin"] == Pick.Origin.ADDED
        effort.corrected += (row["answer__start"], row["answer__end"]) != (
            row["pick__start"],
            row["pick__end"],
        )
    return dict(efforts)
