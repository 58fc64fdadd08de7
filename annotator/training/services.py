"""What touches a whole project: its settings, status and deletion."""

from typing import Any

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import Kind
from annotator.kb import services as kb
from annotator.labeling import budget, labels, picks, review, series
from annotator.labeling.models import Assignment, ScoredOn
from annotator.projects.errors import ARCHIVED, Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.errors import InputError


def update_project(project: Project, **changes: Any) -> None:
    with locked(project):
        if changes.get("budget", project.budget) < project.spent:
            raise InputError(f"The budget cannot be lower than the {project.spent} answers already given.")
        if project.archived and changes.keys() - {"archived"} and changes.get("archived", True):
            raise Conflict(ARCHIVED)
        audited = project.audit_share > 0
        changed = {name for name, value in changes.items() if getattr(project, name) != value}
        for name in changed:
            setattr(project, name, changes[name])
        project.save()

        if changed & {"encoder", "language", "device", "retrieve"} or audited != (project.audit_share > 0):
            series.restart(project)
        if changed & {"model", "completion"}:
            budget.revise(project)
        if "strategy" in changed:
            jobs.enqueue(Kind.SELECT, project)
        if "second_opinion_share" in changed:
            picks.choose_second_opinions(project)
        budget.charge_late_answers(project)
        if changed & {"budget", "paused", "archived"}:
            budget.request_training(project)


def delete_project(project: Project) -> None:
    """Hides the project at once, and leaves the rest to a job."""
    with locked(project):
        project.deleted = True
        project.save(update_fields=["deleted"])
        jobs.enqueue(Kind.PURGE, None, project_id=project.pk, key=project.key.hex)


def status(project: Project) -> dict[str, Any]:
    entities, current = kb.current(project), series.current(project)
    return {
        "spent": project.spent,
        "reserved": budget.reserved(project),
        "late": project.assignments.filter(state=Assignment.State.ANSWERED, charged=False).count(),
        "budget": project.budget,
        "entities": entities.size if entities else 0,
        **corpus.counts(project),
        "scored_on": current.scored_on if current else ScoredOn.NOTHING,
        "audit": labels.audit_counts(project),
        "paused": project.paused,
        "archived": project.archived,
        **review.waiting(project),
        "stalled_queues": jobs.stalled_queues(project),
        "jobs": jobs.recent(project),
    }
