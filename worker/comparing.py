"""Comparing strategies and models by simulation."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from annotator.jobs.leases import Lease
from modeling.arrays import blocks
from modeling.errors import InputError
from modeling.insight.comparison import split_pool
from modeling.settings import Settings
from worker.background import borrowed_workspace, in_slices
from worker.workspace import Workspace

MENTIONS_PER_STEP = 1000

Run = dict[str, Any]


def compare(lease: Lease) -> None:
    """Each finished run is kept in the job's result, so a restart loses at most the one under way."""
    arguments = lease.job.arguments
    if arguments["series"] != lease.project.series:
        raise InputError("The project's data has changed since this comparison began. Start a new one.")
    finished = lease.job.result["runs"] if lease.job.result else []
    runs, settings = arguments["runs"], lease.project.live_settings
    with borrowed_workspace(lease) as workspace:
        left = runs[len(finished) :]
        for share, run in in_slices(lease, lambda: _steps(workspace, settings, left, arguments["budget"])):
            lease.report(f"Run {len(finished) + 1} of {len(runs)}", (len(finished) + share) / len(runs))
            if run:
                finished = [*finished, run]
                lease.keep(runs=finished)
    lease.finish(runs=finished)


def _steps(
    workspace: Workspace, settings: Settings, runs: Sequence[Run], budget: int
) -> Iterator[tuple[float, Run | None]]:
    """The share of the present run that is done, and at its end the run with its points."""
    documents = [document for document in workspace.documents if document.role == "pool"]
    trial = split_pool(documents, workspace.labels(), settings.seed)
    corpus, spans = workspace.corpus(encoded=True), [*trial.pool, *(span for span, _, _ in trial.scored)]
    for block in blocks(len(spans), MENTIONS_PER_STEP):
        corpus.prepare(spans[block])
        yield 0, None
    for run in runs:
        points = []
        for labels, score in trial.curve(corpus, budget, replace(settings, **run)):
            points.append({"labels": labels, **asdict(score)})
            yield len(points) / len(trial.budgets(budget)), None
        yield 1, run | {"points": points}
