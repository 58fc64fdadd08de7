"""The queue of picks that a worker keeps filled, so that no expert waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import UNFINISHED, Kind, State
from annotator.labeling import picks
from annotator.labeling.counting import count, first_id
from annotator.labeling.models import Assignment, Pick, ScoredOn, Series
from annotator.prepared import Prepared
from annotator.projects.models import Project
from modeling.evaluation.audit import audit_due
from modeling.records import Span

# It is refilled at two thirds, and the rest lasts a quick expert through a minute of training.
PICKS_PER_EXPERT = 30
MOST_EXPERTS = 10
AT_WORK = timedelta(minutes=10)
# A larger team, or a script, gets as many as it takes in this time.
PACE = timedelta(seconds=20)
BURST = 20
LONGEST = 1500
# An audit mention comes up to this many turns early or late, so that counting turns does not find it.
AUDIT_JITTER = 2
PAUSE_AFTER_FAILURE = timedelta(seconds=30)


@dataclass(frozen=True)
class Choice:
    span: Span
    text: str
    candidates: Sequence[str]
    audit: bool
    reason: str


class Queue(NamedTuple):
    """A project's picks at one moment."""

    # How many wait, and how many have been handed out, in all and for audit.
    ordinary: int
    audits: int
    turn: int
    audits_handed_out: int
    # Experts at work, and mentions that they took within `PACE`.
    experts: int
    pace: int

    @property
    def size(self) -> int:
        """Selection waits for a retrain on the same worker, so the queue must outlast one for all at work."""
        return max(PICKS_PER_EXPERT * min(max(1, self.experts), MOST_EXPERTS), min(self.pace, LONGEST))


@Prepared
def _figures(project: int, at_work: datetime, lately: datetime) -> QuerySet[Project, Any]:
    own = Pick.objects.filter(project=project, origin=Pick.Origin.SELECTED)
    queued, asked = own.filter(state=Pick.State.QUEUED), own.exclude(state=Pick.State.QUEUED)
    assignments = Assignment.objects.filter(project=project)
    return Project.objects.filter(pk=project).values_list(
        count(queued.filter(audit=False)),
        count(queued.filter(audit=True)),
        count(asked),
        count(asked.filter(audit=True)),
        count(assignments.filter(shown_at__gt=at_work), distinct="expert"),
        count(assignments.filter(shown_at__gt=lately)),
    )


def measure(project: Project) -> Queue:
    now = timezone.now()
    return Queue(*_figures.rows(project.pk, now - AT_WORK, now - PACE)[0])


def wanted(project: Project) -> int:
    """How many picks to choose. Going by the last few, it has no need to wait for a new pace to last."""
    recent = project.assignments.filter(shown_at__gt=timezone.now() - PACE).order_by("-shown_at")
    shown = list(recent.values_list("shown_at", flat=True)[: BURST + 1])
    burst = BURST * PACE / max(shown[0] - shown[-1], BURST * PACE / LONGEST) if len(shown) > BURST else 0
    return max(measure(project).size, round(burst))


@Prepared
def _heads(project: int, expert: int) -> QuerySet[Pick]:
    """The first of each kind that the expert could be given: left by another, wanting a second, queued."""
    own = Pick.objects.filter(project=project)
    seen = Assignment.objects.filter(expert=expert, pick=OuterRef("pk"))
    unseen = own.filter(~Exists(seen.exclude(state=Assignment.State.LAPSED)))
    kinds = (
        unseen.filter(state=Pick.State.RETURNED),
        unseen.filter(awaits_second=True),
        own.filter(state=Pick.State.QUEUED),
    )
    firsts: list[Any] = [
        first_id(kind.filter(audit__in=[audit])) for kind in kinds for audit in (False, True)
    ]
    return Pick.objects.filter(pk__in=firsts).annotate(key=F("document__key")).order_by("id")


def next_pick(project: Project, series: Series, queue: Queue, expert_id: int) -> Pick | None:
    """What others left and second opinions come first, then audit and ordinary picks in proportion."""
    auditing = series.scored_on == ScoredOn.AUDIT and project.audit_share > 0
    heads = [pick for pick in _heads(project.pk, expert_id) if auditing or not pick.audit]
    if left := [pick for pick in heads if pick.state != Pick.State.QUEUED]:
        return left[0]
    queued = {pick.audit: pick for pick in heads}
    if (audit := queued.get(True)) and _is_due(project, queue, audit):
        return audit
    return queued.get(False) or (audit if series.pool_exhausted else None)


def _is_due(project: Project, queue: Queue, audit: Pick) -> bool:
    turn = queue.turn + round(AUDIT_JITTER * (2 * picks.chance(audit, "turn") - 1))
    # Second opinions take their part of the budget, so fewer mentions are asked.
    mentions = round(project.budget / (1 + project.second_opinion_share))
    return audit_due(
        budget=mentions, share=project.audit_share, handed_out=turn, audits_handed_out=queue.audits_handed_out
    )


def refill_if_low(project: Project, series: Series | None, queue: Queue) -> None:
    if series:
        pool_is_low = not series.pool_exhausted and queue.ordinary <= queue.size * 2 / 3
        audit_is_low = not series.audit_exhausted and queue.audits <= queue.size / 2
        if not pool_is_low and not audit_is_low:
            return
    last = jobs.latest(project, Kind.SELECT)
    if last and last.state in UNFINISHED:
        return
    failed_at = last.finished_at if last and last.state == State.FAILED else None
    if not failed_at or timezone.now() - failed_at > PAUSE_AFTER_FAILURE:
        jobs.enqueue(Kind.SELECT, project)


def drafted(project: Project, choices: Sequence[Choice]) -> list[Pick]:
    """Unsaved picks, made ahead of `replace` so that it holds the lock briefly."""
    documents = corpus.stored(project).filter(key__in={choice.span.document for choice in choices})
    rows = dict(documents.values_list("key", "id"))
    return [
        Pick(
            project=project,
            document_id=rows[choice.span.document],
            start=choice.span.start,
            end=choice.span.end,
            audit=choice.audit,
            passage=picks.passage(choice.text, choice.span.start, choice.span.end),
            candidates=list(choice.candidates),
            reason=choice.reason,
        )
        for choice in choices
    ]


def replace(project: Project, drafts: Sequence[Pick]) -> None:
    """Call it with the project locked. Mentions handed out since they were chosen are left as they are."""
    # A related manager reads each row's project, which would cost a query if it were deferred.
    project.picks.filter(state=Pick.State.QUEUED).only("project").delete()
    Pick.objects.bulk_create(drafts, ignore_conflicts=True)
