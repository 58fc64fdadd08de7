"""Training the next model version."""

import time

from annotator.jobs.leases import Lease
from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.labeling import series
from annotator.training import checks, fine_tuning, versions
from annotator.training.models import Version
from modeling.learning import train
from modeling.records import Labels
from worker.workspace import Workspace, open_workspace


def train_version(lease: Lease) -> None:
    """A series begins with a zero-label version, even when answers came in before the encoding ended."""
    started, project = time.monotonic(), lease.project
    current = series.current(project)
    if current is None or not current.encoded:
        lease.finish()
        return
    workspace = open_workspace(project)
    with workspace.writing(lease):
        labels, last = workspace.labels(), versions.usable(project)
        version = Version(project=project, series=current, spent=project.spent, revision=project.revision)

    if versions.latest(project) is None and (labels or version.spent):
        last = _add(lease, workspace, Version(project=project, series=current, spent=0), {}, None)
    if last is None or last.revision != version.revision:
        last = _add(lease, workspace, version, labels, last)
    with workspace.writing(lease):
        enqueue(Kind.SELECT, project)
        checks.start_if_due(project, last)
        fine_tuning.start_if_due(project, last)
        lease.finish(version=last.number, labels=last.labels, seconds=round(time.monotonic() - started, 3))


def _add(
    lease: Lease, workspace: Workspace, version: Version, labels: Labels, last: Version | None
) -> Version:
    settings, corpus = lease.project.live_settings, workspace.corpus(encoded=True)
    lease.report("Training", 0.1)
    linker = train(corpus, labels, settings, workspace.linker(last) if last else None)
    lease.report("Scoring", 0.7)
    predictions = linker.predict(corpus, [scored.span for scored in workspace.split.reserve])
    prior_choices = workspace.prior_choices
    version.model, version.labels = settings.model, len(labels)
    version.file = versions.save_linker(lease.project, linker.to_bytes())
    with workspace.writing(lease):
        versions.store(version, predictions, prior_choices)
    workspace.remember(version, linker)
    return version
