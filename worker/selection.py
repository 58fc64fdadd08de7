"""Keeping a project's queue of picks filled."""

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease
from annotator.labeling import series
from annotator.labeling.models import ScoredOn, Series
from annotator.labeling.picks import QUEUE_SIZE, Choice, replace_queue
from annotator.training import versions
from modeling.learning import select, train
from worker.workspace import Workspace, open_workspace

AUDIT_REASON = "Drawn at random to measure accuracy."


def select_mentions(lease: Lease) -> None:
    project = lease.project
    if not corpus.stored(project).exists():
        lease.finish(picks=0)
        return
    lease.report("Reading the project", 0)
    workspace = open_workspace(project)
    current = series.current(project) or _open_series(lease, workspace)
    with workspace.writing(lease):
        labels, handed_out = workspace.labels(), series.picked_spans(project)
        settings, version = project.live_settings, versions.latest(project)

    lease.report("Choosing mentions", 0.3)
    taken = {*labels, *handed_out}
    left = sum(span not in taken for span in workspace.pool)
    reserve = workspace.split.reserve if current.scored_on == ScoredOn.AUDIT else []
    audits = [scored.span for scored in reserve if scored.span not in taken]
    choices = []
    if left or audits:
        mentions = workspace.corpus(encoded=version is not None)
        linker = workspace.linker(version) if version else train(mentions, labels, settings)
        pending = [span for span in handed_out if span not in labels and span not in workspace.split.aside]
        count = min(left, QUEUE_SIZE)
        picks = select(
            mentions, workspace.pool, count, settings, labels=labels, pending=pending, linker=linker
        )
        reasons = dict(picks) | dict.fromkeys(audits[:QUEUE_SIZE], AUDIT_REASON)
        spans = list(reasons)
        choices = [
            Choice(
                span, workspace.texts[span.document], shortlist, span in workspace.split.aside, reasons[span]
            )
            for span, shortlist in zip(spans, linker.shortlists(mentions, spans), strict=True)
        ]

    with workspace.writing(lease):
        replace_queue(project, choices)
        current.pool_exhausted, current.audit_exhausted = left <= QUEUE_SIZE, len(audits) <= QUEUE_SIZE
        current.save(update_fields=["pool_exhausted", "audit_exhausted"])
        # Only now, so that encoding does not compete with the first selection for the processor.
        if workspace.pool or reserve:
            series.start_encoding(current)
        lease.finish(picks=len(choices))


def _open_series(lease: Lease, workspace: Workspace) -> Series:
    split = series.plan(lease.project, workspace.documents)
    with workspace.writing(lease):
        return series.store(lease.project, split)
