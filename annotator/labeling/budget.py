"""Spending the budget, and asking for a new model version as it is spent. Callers hold the project's lock."""

from typing import NamedTuple

from django.utils import timezone

from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.labeling import series
from annotator.labeling.models import Assignment
from annotator.projects.models import Project


def reserved(project: Project) -> int:
    held = project.assignments.filter(state=Assignment.State.OPEN, charged=False)
    return held.filter(expires_at__gt=timezone.now()).count()


def free_units(project: Project) -> int:
    return max(0, project.budget - project.spent - reserved(project))


class Share(NamedTuple):
    """What one expert has spent, and their own budget if they have one."""

    spent: int
    budget: int | None


def _own_budget(project: Project, expert_id: int) -> int | None:
    return project.memberships.filter(user__pk=expert_id).values_list("budget", flat=True).first()


def _own_spending(project: Project, expert_id: int) -> int:
    return project.assignments.filter(expert__pk=expert_id, charged=True).count()


def share_of(project: Project, expert_id: int) -> Share:
    return Share(_own_spending(project, expert_id), _own_budget(project, expert_id))


def share_is_spent(project: Project, expert_id: int) -> bool:
    own = _own_budget(project, expert_id)
    return own is not None and _own_spending(project, expert_id) >= own


def can_pay(project: Project, expert_id: int, *, reserved: bool = False) -> bool:
    """A reserved unit is gone only if the budget was lowered meanwhile."""
    if share_is_spent(project, expert_id):
        return False
    return project.spent < project.budget if reserved else free_units(project) > 0


def charge(project: Project, assignment: Assignment) -> None:
    assignment.charged = True
    assignment.save(update_fields=["charged"])
    project.spent += 1
    project.revision += 1
    project.save(update_fields=["spent", "revision"])
    is_last = project.spent == project.budget or share_is_spent(project, assignment.expert_id)
    if is_last or project.spent % project.retrain_every == 0:
        request_training(project)


def charge_late_answers(project: Project) -> None:
    if project.spent >= project.budget:
        return
    for assignment in project.assignments.filter(state=Assignment.State.ANSWERED, charged=False).order_by(
        "answer"
    ):
        if can_pay(project, assignment.expert_id):
            charge(project, assignment)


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
