"""Spending the budget, and asking for a new model version as it is spent. Callers hold the project's lock."""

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


def can_pay(project: Project, *, reserved: bool) -> bool:
    """A reserved unit is gone only if the budget was lowered meanwhile."""
    return project.spent < project.budget if reserved else free_units(project) > 0


def charge(project: Project, assignment: Assignment) -> None:
    assignment.charged = True
    assignment.save(update_fields=["charged"])
    project.spent += 1
    project.revision += 1
    project.save(update_fields=["spent", "revision"])
    if project.spent % project.retrain_every == 0 or project.spent == project.budget:
        request_training(project)


def charge_late_answers(project: Project) -> None:
    late = list(project.assignments.filter(state=Assignment.State.ANSWERED, charged=False).order_by("answer"))
    if late:
        for assignment in late[: free_units(project)]:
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
