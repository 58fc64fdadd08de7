"""Keeping a project's queue of picks filled."""

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease
from annotator.labeling import queue, series
from annotator.labeling.models import ScoredOn, Series
from annotator.training import versions
from modeling.hashing import stable_rank
from modeling.learning import select, train
from modeling.records import Label, Span, labels_of
from worker.workspace import Workspace, open_workspace

AUDIT_REASON = "Drawn at random to measure accuracy."
CHECKED_LABELS = 100
CHECKED_PER_DOCUMENT = 5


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
        settings, version = project.live_settings, versions.usable(project) if current.encoded else None
        size = queue.wanted(project)

    lease.report("Choosing mentions", 0.3)
    taken = {*labels, *handed_out}
    taken_from_pool = taken.intersection(workspace.pool)
    left = len(workspace.pool) - len(taken_from_pool)
    reserve = workspace.split.reserve if current.scored_on == ScoredOn.AUDIT else []
    audits = [scored.span for scored in reserve if scored.span not in taken]
    choices = []
    if left or audits:
        mentions = workspace.corpus(encoded=version is not None)
        linker = workspace.linker(version) if version else train(mentions, labels, settings)
        pending = [span for span in handed_out if span not in labels and span in taken_from_pool]
        count = min(left, size)
        picks = select(
            mentions, workspace.pool, count, settings, labels=labels, pending=pending, linker=linker
        )
        reasons = dict(picks) | dict.fromkeys(audits[:size], AUDIT_REASON)
        spans = list(reasons)
        choices = [
            queue.Choice(
                span, workspace.texts[span.document], shortlist, span in workspace.split.aside, reasons[span]
            )
            for span, shortlist in zip(spans, linker.shortlists(mentions, spans), strict=True)
        ]

    drafts = queue.drafted(project, choices)
    with workspace.writing(lease):
        queue.replace(project, drafts)
        current.pool_exhausted, current.audit_exhausted = left <= size, len(audits) <= size
        current.save(update_fields=["pool_exhausted", "audit_exhausted"])
        # Only now, so that encoding does not compete with the first selection for the processor.
        if workspace.pool or reserve:
            series.start_encoding(current)

    _check_candidates(lease, workspace, current, encoded=version is not None)
    lease.finish(picks=len(choices))


def _check_candidates(lease: Lease, workspace: Workspace, current: Series, *, encoded: bool) -> None:
    """Counts the imported labels whose entity is no candidate: at once, and again with the encoder's help."""
    if current.candidate_check and current.candidate_check["encoded"] == encoded:
        return
    sample: dict[Span, Label] = {}
    for document in sorted(workspace.documents, key=lambda document: stable_rank(0, document.id)):
        linked = [
            pair for pair in labels_of([document]).items() if any(e in workspace.kb for e in pair[1].entities)
        ]
        sample.update(linked[:CHECKED_PER_DOCUMENT])
        if len(sample) >= CHECKED_LABELS:
            break
    missed = 0
    if sample:
        lease.report("Checking the candidates", 0.9)
        pairs = workspace.corpus(encoded=encoded).examples(list(sample)).pairs
        for row, label in enumerate(sample.values()):
            found = pairs.entities[pairs.offsets[row] : pairs.offsets[row + 1]]
            missed += {workspace.kb.entities[position].id for position in found}.isdisjoint(label.entities)
    with workspace.writing(lease):
        current.candidate_check = {"n": len(sample), "missed": missed, "encoded": encoded}
        current.save(update_fields=["candidate_check"])


def _open_series(lease: Lease, workspace: Workspace) -> Series:
    split = series.plan(lease.project, workspace.documents)
    with workspace.writing(lease):
        return series.store(lease.project, split)
