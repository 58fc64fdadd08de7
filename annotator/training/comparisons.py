"""Starting a comparison of strategies and models, and its curves averaged over the seeds."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import Job, Kind
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from annotator.training import versions
from annotator.training.explanations import NO_LINKER

NEEDS_LABELS = (
    "A comparison needs documents that were imported with a label on every mention. "
    "Labels that a strategy chose would tilt it."
)


def obstacle(project: Project) -> str | None:
    """Why no comparison can be made, if none can."""
    counts = corpus.counts(project)
    if not counts["imported_labels"]:
        return NEEDS_LABELS
    if counts["imported_labels"] + counts["test_mentions"] < counts["mentions"]:
        pool = corpus.stored(project).filter(role="pool").values_list("mentions", flat=True)
        if any(label is None for mentions in pool.iterator(chunk_size=200) for _, _, label, *_ in mentions):
            return NEEDS_LABELS
    return None if versions.latest(project) else NO_LINKER


def start(
    project: Project, *, models: Sequence[str], strategies: Sequence[str], budget: int, seeds: int
) -> Job:
    if reason := obstacle(project):
        raise Conflict(reason)
    runs = [
        {"model": model, "strategy": strategy, "seed": seed}
        for seed in range(seeds)
        for model in dict.fromkeys(models)
        for strategy in dict.fromkeys(strategies)
    ]
    with locked(project):
        if jobs.is_under_way(project, Kind.COMPARE):
            raise Conflict("A comparison is under way. Wait for it, or cancel it.")
        return jobs.enqueue(Kind.COMPARE, project, runs=runs, budget=budget, series=project.series)


def newest(project: Project) -> dict[str, Any]:
    """The last comparison, as far as it has come. A curve averages only the runs that are complete."""
    job = jobs.latest(project, Kind.COMPARE)
    runs = defaultdict(list)
    for run in job.result["runs"] if job and job.result else []:
        runs[run["model"], run["strategy"]].append(run["points"])
    curves = [
        {
            "model": model,
            "strategy": strategy,
            "seeds": len(repeats),
            "points": [_averaged(points) for points in zip(*repeats, strict=True)],
        }
        for (model, strategy), repeats in runs.items()
    ]
    return {"obstacle": obstacle(project), "job": job, "curves": curves}


def _averaged(points: Sequence[dict[str, Any]]) -> dict[str, Any]:
    accuracies = [point["accuracy"] for point in points]
    means = {name: fmean(point[name] for point in points) for name in ("accuracy", "low", "high")}
    return points[0] | means | {"worst_seed": min(accuracies), "best_seed": max(accuracies)}
