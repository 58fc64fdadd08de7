"""Fine-tuning the encoder beside the live loop, into a `refined` and a `combined` version."""

import json
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from annotator.jobs.leases import Lease
from annotator.labeling import series
from annotator.training import versions
from annotator.training.models import Version
from modeling.arrays import blocks
from modeling.errors import InputError
from modeling.learning import fine_tuning
from modeling.linker import Linker
from modeling.records import Labels, Prediction
from modeling.refined.model import RefinedModel
from modeling.settings import FINE_TUNED_MODELS, Settings
from worker.background import borrowed_workspace, in_slices
from worker.workspace import Workspace

FOLDER = "fine-tuning"
# A checkpoint is written once training has gone on for this many times as long as the last one took to write.
WORK_PER_CHECKPOINT = 20
MENTIONS_PER_STEP = 250
TRAINING_SHARE = 0.85
SHOWN_LOSSES = 60


@dataclass(frozen=True)
class Stage:
    """How far the work has come. Only the last stage has a linker and its predictions, by model."""

    doing: str
    share: float
    losses: Sequence[float]
    linker: Linker | None = None
    predictions: dict[str, list[Prediction]] | None = None


def fine_tune(lease: Lease) -> None:
    project = lease.project
    current = series.current(project)
    if current is None or not current.encoded:
        raise InputError("The project's data changed before the fine-tuning ended. Start it again.")
    folder = lease.job.path(FOLDER)
    if not lease.job.result:
        lease.report("Preparing to fine-tune", 0)
    with borrowed_workspace(lease) as workspace:
        labels, cost = _labels_at_start(lease, workspace, folder)
        settings = replace(project.modeling_settings, model=FINE_TUNED_MODELS[0])
        for stage in in_slices(lease, lambda: _stages(workspace, labels, settings, folder)):
            lease.report(stage.doing, stage.share)
            lease.keep(steps=len(stage.losses), losses=_thinned(stage.losses))
            if stage.linker:
                _store(lease, workspace, stage, series=current, labels=stage.linker.labels, **cost)
                break


def _labels_at_start(lease: Lease, workspace: Workspace, folder: Path) -> tuple[Labels, dict[str, int]]:
    """Answers keep coming, but a checkpoint fits only the labels that the job began with."""
    project, path = lease.project, folder / f"start-{lease.job.pk}-{workspace.number}.json"
    with workspace.writing(lease):
        labels = workspace.labels()
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        start = {"spans": list(labels), "spent": project.spent, "revision": project.revision}
        path.with_suffix(".partial").write_text(json.dumps(start))
        path.with_suffix(".partial").replace(path)
    start = json.loads(path.read_text())
    spans = set(map(tuple, start.pop("spans")))
    return {span: label for span, label in labels.items() if span in spans}, start


def _stages(workspace: Workspace, labels: Labels, settings: Settings, folder: Path) -> Iterator[Stage]:
    corpus = workspace.corpus(encoded=True)
    run = fine_tuning(corpus, labels, settings, pool=workspace.pool, checkpoints=folder)
    next_checkpoint = 0.0
    while run.share < 1:
        doing = run.step()
        if (started := time.monotonic()) >= next_checkpoint or run.share == 1:
            run.save()
            next_checkpoint = time.monotonic() + WORK_PER_CHECKPOINT * (time.monotonic() - started)
        yield Stage(doing, TRAINING_SHARE * run.share, run.history.losses)

    linker, losses = run.linker(), run.history.losses
    spans = [scored.span for scored in workspace.split.reserve]
    predictions: dict[str, list[Prediction]] = defaultdict(list)
    for block in blocks(len(spans), MENTIONS_PER_STEP):
        yield Stage("Scoring", TRAINING_SHARE + (1 - TRAINING_SHARE) * block.start / len(spans), losses)
        for model, found in linker.predict_each(corpus, spans[block]).items():
            predictions[model] += found
    yield Stage("Storing", 1, losses, linker, predictions)


def _store(lease: Lease, workspace: Workspace, last: Stage, **fields: Any) -> None:
    linker, prior_choices = last.linker, workspace.prior_choices
    assert linker and isinstance(linker.model, RefinedModel) and last.predictions is not None
    fold_scores = {model: asdict(score) for model, score in linker.model.fold_scores.items()}
    with ExitStack() as stack:
        files = {
            model: stack.enter_context(versions.staged(lease.job, model, linker.as_model(model).to_bytes()))
            for model in FINE_TUNED_MODELS
        }
        stack.enter_context(workspace.writing(lease))
        numbers = {}
        for model, path in files.items():
            version = Version(project=lease.project, model=model, fold_scores=fold_scores, **fields)
            versions.store(version, path, last.predictions[model], prior_choices)
            numbers[model] = version.number
        lease.finish(**lease.job.result, labels=linker.labels, versions=numbers)
        # While the job is still ours, since the next fine-tuning uses the same folder.
        shutil.rmtree(lease.job.path(FOLDER))


def _thinned(losses: Sequence[float]) -> list[tuple[int, float]]:
    """Steps, each with the mean loss since the one before."""
    stretches = blocks(len(losses), len(losses) // SHOWN_LOSSES + 1)
    return [(stretch.stop, round(fmean(losses[stretch]), 4)) for stretch in stretches]
