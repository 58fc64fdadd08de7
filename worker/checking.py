"""Checking each training label against a linker that has not seen it."""

from collections.abc import Iterator
from dataclasses import astuple
from itertools import accumulate

from annotator.jobs.leases import Lease
from annotator.labeling.review import mark_suspects
from annotator.training import versions
from annotator.training.models import LabelCheck
from modeling.insight.held_out import FOLDS, HeldOut, held_out_folds
from worker.background import borrowed_workspace, in_slices

MOST_SUSPECTS = 50
DOING = "Predicting labels that were held out"


def check_labels(lease: Lease) -> None:
    project = lease.project
    version = versions.usable(project)
    if version is None:
        lease.finish()
        return
    lease.report(DOING, lease.job.progress)
    with borrowed_workspace(lease) as workspace:

        def folds() -> Iterator[tuple[int, list[HeldOut]]]:
            labels = workspace.labels()
            found = held_out_folds(workspace.corpus(encoded=True), labels, workspace.linker(version))
            return enumerate(accumulate(found), 1)

        stages, done = in_slices(lease, folds), 0
        while done < FOLDS:
            done, checked = next(stages)
            lease.report(DOING, done / FOLDS)

        with workspace.writing(lease):
            # An expert may have corrected a label meanwhile.
            labels = workspace.labels()
            doubted = [found for found in checked if found.suspect and labels.get(found.span) == found.label]
            doubted = sorted(doubted, key=lambda found: -found.prediction.confidence)[:MOST_SUSPECTS]
            mark_suspects(project, {found.span: _reason(found) for found in doubted})
            rows = [astuple(found.judged) for found in checked]
            LabelCheck(series=version.series, model=version.model, rows=rows).save()
            lease.finish(labels=len(checked), suspects=len(doubted))


def _reason(found: HeldOut) -> str:
    prediction = found.prediction
    best = prediction.candidates[0] if prediction.entity is not None else None
    answer = f"{best.name} ({best.id})" if best else "“not in the knowledge base”"
    confidence = min(prediction.confidence, 0.99)
    return f"Trained on the other labels, the linker answers {answer}, {confidence:.0%} sure."
