"""Asking for a project's labels, linker, links or archive, and choosing the version that serves."""

import io
from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import IMPORTS, Job, Kind
from annotator.labeling.models import ScoredOn
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from annotator.training import checks, versions
from annotator.training.explanations import NO_LINKER
from annotator.training.models import Version
from modeling.card import Accuracy
from modeling.errors import InputError
from modeling.evaluation.metrics import accuracy
from modeling.settings import FINE_TUNED_MODELS

KINDS = {
    "linker": Kind.EXPORT_LINKER,
    "labels": Kind.EXPORT_LABELS,
    "links": Kind.LINK_ALL,
    "project": Kind.EXPORT_PROJECT,
}
FORMATS = ("jsonl", "csv", "xlsx")
# A pasted text is linked by the worker that chooses the experts' next mentions, so it must be soon done.
MAX_PASTED = 10_000
PASTED_LINKS_KEPT = timedelta(minutes=10)


def start_export(
    project: Project,
    *,
    kind: str,
    format: str = FORMATS[0],
    include_encoder: bool = True,
    version: int | None = None,
    model: str | None = None,
) -> Job:
    with locked(project):
        if kind == "project":
            return jobs.enqueue(KINDS[kind], project)
        if not corpus.stored(project).exists() and not jobs.is_under_way(project, *IMPORTS):
            raise Conflict("There is nothing to export until the project has documents.")
        arguments: dict[str, Any] = {"include_encoder": include_encoder} if kind == "linker" else {}
        if kind != "linker":
            arguments["format"] = format
        if kind != "labels":
            if version is not None:
                numbered(project, version, to_link=kind == "links")
            _check_model(project, model)
            arguments |= {"version": version, "model": model, "revision": project.revision}
        return jobs.enqueue(KINDS[kind], project, **arguments)


def start_linking_text(
    project: Project, *, text: str, version: int | None = None, model: str | None = None
) -> Job:
    """It waits for no training. The text goes in a file, which is removed once the job has ended."""
    chosen: Version | None
    if version is not None:
        chosen = numbered(project, version, to_link=True)
    else:
        _check_model(project, model)
        chosen = versions.usable(project, model or project.model) or (
            None if model else versions.usable(project)
        )
    if chosen is None or not chosen.series.encoded:
        untuned = chosen is None and model in FINE_TUNED_MODELS
        raise Conflict(
            f"There is no {model} version yet. Fine-tune the encoder first." if untuned else NO_LINKER
        )
    return jobs.enqueue_import(Kind.LINK_TEXT, project, io.BytesIO(text.encode()), version=chosen.number)


def forget_linked_texts() -> None:
    Job.objects.filter(
        kind=Kind.LINK_TEXT, upload="", finished_at__lt=timezone.now() - PASTED_LINKS_KEPT
    ).delete()


def _check_model(project: Project, model: str | None) -> None:
    live = project.live_settings.model
    if model not in (None, live, *FINE_TUNED_MODELS):
        raise Conflict(f"This project trains {live}, not {model}. Change its settings, or name a version.")


def numbered(project: Project, number: int, *, to_link: bool) -> Version:
    """The app links only with the encoder and language of today's series. A bundle has its own."""
    version = project.versions.filter(number=number).first()
    if version is None:
        raise InputError(f"This project has no version {number}.")
    if not version.kept:
        raise Conflict(
            f"The linker of version {number} is no longer kept: it was pruned as old, or found damaged. "
            "Choose a newer one."
        )
    if to_link and version.series.number != project.series:
        raise Conflict(
            f"Version {number} is from before the project’s data or settings last changed. "
            "Choose a newer one, or export it as a bundle and link with that."
        )
    return version


def card_accuracy(version: Version) -> Accuracy | None:
    """The version's point on the curve."""
    score = accuracy((mark.outcome for mark in versions.marked_now(version)), "overall")
    if score.accuracy is None or score.low is None or score.high is None:
        return None
    scored_on = "the test documents" if version.series.scored_on == ScoredOn.TEST else "the audit"
    if version.series.number != version.project.series:
        scored_on += ", before the project's data or settings last changed"
    return Accuracy(score.accuracy, score.low, score.high, score.n, scored_on)


def card_threshold(version: Version) -> float | None:
    """The suggestion rests on the last label check, and says nothing of a version with fewer labels."""
    if version.series.number != version.project.series:
        return None
    found = checks.thresholds(version.project, version.model)
    return found["suggested"] if found["held_out_labels"] <= version.labels else None
