"""When a project is fine-tuned, and which of its models to export."""

from typing import Any

from annotator.jobs import services as jobs
from annotator.jobs.models import UNFINISHED, Job, Kind, State
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from annotator.training import versions
from annotator.training.explanations import NO_LINKER
from annotator.training.models import Version
from modeling.refined.fold import FoldScore, recommended
from modeling.settings import FINE_TUNED_MODELS

FEWEST_LABELS = 20
# Before this, minutes of a processor's time buy nothing that the live model lacks.
FIRST_MILESTONE = 150


def milestones(project: Project) -> list[int]:
    """The answers spent at which a fine-tuning starts by itself."""
    shares = (project.budget // 4, project.budget // 2, project.budget)
    return [spent for spent in shares if spent >= FIRST_MILESTONE and project.auto_fine_tune]


def start_if_due(project: Project, version: Version) -> None:
    """Call it with the project locked, after storing a live version."""
    last = jobs.latest(project, Kind.FINE_TUNE)
    covered = last.arguments["spent"] if last and last.arguments["series"] == project.series else 0
    # An imported project has its versions, but not the jobs that made them.
    if tuned := versions.latest(project, FINE_TUNED_MODELS[0]):
        covered = max(covered, tuned.spent)
    if version.labels >= FEWEST_LABELS and any(covered < m <= version.spent for m in milestones(project)):
        _enqueue(project)


def start(project: Project) -> Job:
    with locked(project):
        if reason := obstacle(project):
            raise Conflict(reason)
        return _enqueue(project)


def _enqueue(project: Project) -> Job:
    """A job that has not begun will take in every label so far, so it needs no other behind it."""
    waiting = project.jobs.filter(lane=Kind.FINE_TUNE, state=State.QUEUED, started_at=None).first()
    arguments: dict[str, Any] = {"series": project.series, "spent": project.spent}
    if waiting:
        Job.objects.filter(pk=waiting.pk).update(arguments=arguments)
    return waiting or jobs.enqueue(Kind.FINE_TUNE, project, **arguments)


def obstacle(project: Project) -> str | None:
    live = versions.latest(project)
    if live is None:
        return NO_LINKER
    if live.labels < FEWEST_LABELS:
        return (
            f"Fine-tuning needs at least {FEWEST_LABELS} labels to learn from, and there are {live.labels}."
        )
    return None


def summary(project: Project) -> dict[str, Any]:
    under_way = project.jobs.filter(lane=Kind.FINE_TUNE, state__in=UNFINISHED).order_by("id").first()
    return {
        "obstacle": obstacle(project),
        "next_milestone": next((spent for spent in milestones(project) if spent > project.spent), None),
        "job": under_way or jobs.latest(project, Kind.FINE_TUNE),
    }


def recommended_model(project: Project) -> str | None:
    """The best on the last fine-tuning's held-out training labels, and until then the live model."""
    live, tuned = versions.latest(project), versions.latest(project, FINE_TUNED_MODELS[0])
    best = recommended(
        {name: FoldScore(**score) for name, score in tuned.fold_scores.items()} if tuned else {}
    )
    return best if best in FINE_TUNED_MODELS else live.model if live else None


def models(project: Project) -> dict[str, Any]:
    """The live model comes first."""
    live = versions.latest(project)
    scored = versions.curve(project, live.series, "overall") if live else []
    newest = {version.model: (version, score) for version, score in scored}
    shown = [model for model in (live.model, *FINE_TUNED_MODELS) if model in newest] if live else []
    fold_scores = newest[FINE_TUNED_MODELS[0]][0].fold_scores if FINE_TUNED_MODELS[0] in newest else {}
    return {
        "recommended": recommended_model(project),
        "models": [
            {"version": newest[model][0], "score": newest[model][1], "fold": fold_scores.get(model)}
            for model in shown
        ],
    }
