"""The queue of picks that a worker keeps filled, so that no expert waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import UNFINISHED, Kind, State
from annotator.labeling.models import Assignment, Pick, ScoredOn, Series
from annotator.labeling.series import picked_spans
from annotator.projects.models import Project
from modeling.evaluation.audit import audit_due
from modeling.records import Span

QUEUE_SIZE = 30
PASSAGE_MARGIN = 400
PAUSE_AFTER_FAILURE = timedelta(seconds=30)


@dataclass(frozen=True)
class Choice:
    span: Span
    text: str
    candidates: Sequence[str]
    audit: bool
    reason: str


def passage(text: str, start: int, end: int) -> dict[str, str]:
    """The text around a mention, without the words that the margins cut through."""
    before, after = text[max(0, start - PASSAGE_MARGIN) : start], text[end : end + PASSAGE_MARGIN]
    if start > PASSAGE_MARGIN:
        before = before[before.find(" ", 0, 40) + 1 :]
    if end + PASSAGE_MARGIN < len(text) and (space := after.rfind(" ", -40)) > 0:
        after = after[:space]
    return {"before": before, "mention": text[start:end], "after": after}


def replace_queue(project: Project, choices: Sequence[Choice]) -> None:
    """Call it with the project locked. Mentions handed out since they were chosen are left as they are."""
    project.picks.filter(state=Pick.State.QUEUED).delete()
    taken = set(picked_spans(project))
    documents = corpus.stored(project).filter(key__in={choice.span.document for choice in choices})
    rows = dict(documents.values_list("key", "id"))
    Pick.objects.bulk_create(
        Pick(
            project=project,
            document_id=rows[choice.span.document],
            start=choice.span.start,
            end=choice.span.end,
            audit=choice.audit,
            passage=passage(choice.text, choice.span.start, choice.span.end),
            candidates=list(choice.candidates),
            reason=choice.reason,
        )
        for choice in choices
        if choice.span not in taken
    )


def next_pick(project: Project, series: Series, expert: User) -> Pick | None:
    """What others skipped or left comes first, then audit and ordinary picks in their proportion."""
    auditing = series.scored_on == ScoredOn.AUDIT and project.audit_share > 0
    picks = project.picks.order_by("id") if auditing else project.picks.filter(audit=False).order_by("id")
    skipped = Assignment.objects.filter(project=project, state=Assignment.State.SKIPPED, expert=expert)
    if returned := picks.filter(state=Pick.State.RETURNED).exclude(pk__in=skipped.values("pick")).first():
        return returned

    queued = picks.filter(state=Pick.State.QUEUED)
    if auditing and _audit_is_due(project) and (audit := queued.filter(audit=True).first()):
        return audit
    return queued.filter(audit=False).first() or (queued.first() if series.pool_exhausted else None)


def _audit_is_due(project: Project) -> bool:
    counts = (
        project.picks.filter(origin=Pick.Origin.SELECTED)
        .exclude(state=Pick.State.QUEUED)
        .aggregate(handed_out=Count("id"), audits_handed_out=Count("id", filter=Q(audit=True)))
    )
    return audit_due(budget=project.budget, share=project.audit_share, **counts)


def refill_if_low(project: Project, series: Series | None) -> None:
    if series:
        queued = list(project.picks.filter(state=Pick.State.QUEUED).values_list("audit", flat=True))
        pool_is_low = not series.pool_exhausted and queued.count(False) < QUEUE_SIZE * 2 / 3
        audit_is_low = not series.audit_exhausted and queued.count(True) < QUEUE_SIZE / 2
        if not pool_is_low and not audit_is_low:
            return
    last = jobs.latest(project, Kind.SELECT)
    if last and last.state in UNFINISHED:
        return
    failed_at = last.finished_at if last and last.state == State.FAILED else None
    if not failed_at or timezone.now() - failed_at > PAUSE_AFTER_FAILURE:
        jobs.enqueue(Kind.SELECT, project)


def update_state(pick: Pick) -> None:
    """A pick's state follows from those of its assignments."""
    states = set(pick.assignments.values_list("state", flat=True))
    if Assignment.State.ANSWERED in states:
        pick.state = Pick.State.ANSWERED
    else:
        pick.state = Pick.State.HELD if Assignment.State.OPEN in states else Pick.State.RETURNED
    pick.save(update_fields=["state"])
