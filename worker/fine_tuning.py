"""Fine-tuning the encoder beside the live loop, into a `refined` and a `combined` version."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any

from annotator import storage
from annotator.jobs.leases import Lease
from annotator.jobs.scratch import scratch_folder
from annotator.labeling import series
from annotator.training import versions
from annotator.training.models import Version
from modeling.arrays import blocks
from modeling.errors import InputError
from modeling.learning import fine_tuning
from modeling.linker import Linker
from modeling.records import Labels, Prediction
from modeling.refined import checkpoint
from modeling.refined.fine_tuning import STEPS_IN_SHOWN_LOSS
from modeling.refined.model import RefinedModel
from modeling.settings import FINE_TUNED_MODELS, Settings
from worker.background import borrowed_workspace, in_slices
from worker.workspace import Workspace

FOLDER = "checkpoints"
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
    # The stored file of a checkpoint that was written on the way.
    checkpoint: str = ""
    linker: Linker | None = None
    predictions: dict[str, list[Prediction]] | None = None


def fine_tune(lease: Lease) -> None:
    project = lease.project
    current = series.current(project)
    if current is None or not current.encoded:
        raise InputError("The project's data changed before the fine-tuning ended. Start it again.")
    if not lease.job.step:
        lease.report("Preparing to fine-tune", 0)
    with borrowed_workspace(lease) as workspace:
        labels, cost = _labels_at_start(lease, workspace)
        settings = replace(project.modeling_settings, model=FINE_TUNED_MODELS[0])
        for stage in in_slices(lease, lambda: _stages(lease, workspace, labels, settings)):
            if stage.checkpoint:
                lease.keep_file(stage.checkpoint)
            lease.report(stage.doing, stage.share)
            lease.keep(steps=len(stage.losses), losses=loss_curve(stage.losses))
            if stage.linker:
                _store(lease, workspace, stage, series=current, labels=stage.linker.labels, **cost)
                break


def _labels_at_start(lease: Lease, workspace: Workspace) -> tuple[Labels, dict[str, int]]:
    """Answers keep coming, but a checkpoint fits only the labels that the job began with."""
    project, title = lease.project, f"start-{workspace.number}.json"
    with workspace.writing(lease):
        labels = workspace.labels()
    if kept := lease.kept_file(title, lease.scratch):
        start = json.loads(kept.read_text())
    else:
        start = {"spans": list(labels), "spent": project.spent, "revision": project.revision}
        lease.keep_file(storage.save(f"{lease.job.folder}/{FOLDER}", title, json.dumps(start).encode()))
    spans = set(map(tuple, start.pop("spans")))
    return {span: label for span, label in labels.items() if span in spans}, start


def _stages(lease: Lease, workspace: Workspace, labels: Labels, settings: Settings) -> Iterator[Stage]:
    corpus = workspace.corpus(encoded=True)
    with scratch_folder() as folder:
        file = folder / checkpoint.FILE
        lease.kept_file(file.name, folder)
        run = fine_tuning(corpus, labels, settings, pool=workspace.pool, checkpoints=folder)
        next_checkpoint = 0.0
        while run.share < 1:
            doing, stored = run.step(), ""
            if (started := time.monotonic()) >= next_checkpoint or run.share == 1:
                run.save()
                stored = storage.save(f"{lease.job.folder}/{FOLDER}", file.name, file)
                file.unlink()
                next_checkpoint = time.monotonic() + WORK_PER_CHECKPOINT * (time.monotonic() - started)
            yield Stage(doing, TRAINING_SHARE * run.share, run.history.losses, stored)

    linker, losses = run.linker(), run.history.losses
    spans = [scored.span for scored in workspace.split.reserve]
    predictions: dict[str, list[Prediction]] = defaultdict(list)
    for block in blocks(len(spans), MENTIONS_PER_STEP):
        yield Stage("Scoring", TRAINING_SHARE + (1 - TRAINING_SHARE) * block.start / len(spans), losses)
        for model, found in linker.predict_each(corpus, spans[block]).items():
            predictions[model] += found
    yield Stage("Storing", 1, losses, linker=linker, predictions=predictions)


def _store(lease: Lease, workspace: Workspace, last: Stage, **fields: Any) -> None:
    linker, prior_choices = last.linker, workspace.prior_choices
    assert linker and isinstance(linker.model, RefinedModel) and last.predictions is not None
    fold_scores = {model: asdict(score) for model, score in linker.model.fold_scores.items()}
    files = {
        model: versions.save_linker(lease.project, linker.as_model(model).to_bytes())
        for model in FINE_TUNED_MODELS
    }
    with workspace.writing(lease):
        numbers = {}
        for model, file in files.items():
            version = Version(
                project=lease.project, model=model, file=file, fold_scores=fold_scores, **fields
            )
            versions.store(version, last.predictions[model], prior_choices)
            numbers[model] = version.number
        lease.finish(**lease.job.result, labels=linker.labels, versions=numbers)


def loss_curve(losses: Sequence[float]) -> list[tuple[int, float]]:
    """Steps, each with the running mean that the progress showed then. One batch's loss is mostly noise."""
    steps = [stretch.stop for stretch in blocks(len(losses), len(losses) // SHOWN_LOSSES + 1)]
    return [(step, round(fmean(losses[:step][-STEPS_IN_SHOWN_LOSS:]), 4)) for step in steps]
