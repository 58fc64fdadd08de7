"""Spending the budget, and asking for a new model version as it is spent. Callers hold the project's lock."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, Subquery
from django.utils import timezone

from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.labeling import series
from annotator.labeling.counting import count
from annotator.labeling.models import Assignment
from annotator.prepared import Prepared
from annotator.projects.models import Membership, Project


def _reservations(project: int, now: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        project=project, state=Assignment.State.OPEN, charged=False, expires_at__gt=now
    )


def reserved(project: Project) -> int:
    return _reservations(project.pk, timezone.now()).count()


@dataclass(frozen=True)
class Share:
    """What one expert has spent, their own budget if they have one, and the units that anybody holds."""

    project: Project
    spent: int
    budget: int | None
    reserved: int

    @property
    def free_units(self) -> int:
        return max(0, self.project.budget - self.project.spent - self.reserved)

    @property
    def is_spent(self) -> bool:
        return self.budget is not None and self.spent >= self.budget

    def can_pay(self, *, has_unit: bool = False) -> bool:
        """A reserved unit is gone only if the budget was lowered meanwhile."""
        if self.is_spent:
            return False
        return self.project.spent < self.project.budget if has_unit else self.free_units > 0


@Prepared
def _share(project: int, expert: int, now: datetime) -> QuerySet[Project, Any]:
    return Project.objects.filter(pk=project).values_list(
        count(Assignment.objects.filter(project=project, expert=expert, charged=True)),
        Subquery(Membership.objects.filter(project=project, user=expert).values("budget")),
        count(_reservations(project, now)),
    )


def share_of(project: Project, expert_id: int) -> Share:
    return Share(project, *_share.rows(project.pk, expert_id, timezone.now())[0])


def charge(share: Share) -> None:
    """Spends a unit for an assignment of the share's expert, which the caller has marked as charged."""
    project = share.project
    project.spent += 1
    project.revision += 1
    project.save(update_fields=["spent", "revision"])
    is_last = project.spent == project.budget or share.spent + 1 == share.budget
    if is_last or project.spent % project.retrain_every == 0:
        request_training(project)


def charge_late_answers(project: Project) -> None:
    if project.spent >= project.budget:
        return
    late = project.assignments.filter(state=Assignment.State.ANSWERED, charged=False)
    for assignment in late.order_by("answer"):
        if (share := share_of(project, assignment.expert_id)).can_pay():
            assignment.charged = True
            assignment.save(update_fields=["charged"])
            charge(share)


def revise(project: Project) -> None:
    """Records that the latest version is out of date although nothing was spent, and asks for another."""
    project.revision += 1
    project.save(update_fields=["revision"])
    request_training(project)


def request_training(project: Project) -> None:
    """Until the texts are encoded there is nothing to ask for: the encoding job ends by training."""
    if project.revision_sent < project.revision and (current := series.current(project)) and current.encoded:
        project.revision_sent = project.revision
        project.save(update_fields=["revision_sent"])
        enqueue(Kind.TRAIN, project)
