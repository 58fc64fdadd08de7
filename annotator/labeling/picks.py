"""The queue of picks that a worker keeps filled, so that no expert waits for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import UNFINISHED, Kind, State
from annotator.kb import services as kb
from annotator.labeling.models import Assignment, Pick, ScoredOn, Series
from annotator.labeling.series import picked_spans
from annotator.projects.models import Project
from modeling.evaluation.audit import audit_due
from modeling.hashing import stable_rank
from modeling.records import Span

# It is refilled at two thirds, and the rest lasts a quick expert through a minute of training.
QUEUE_PER_EXPERT = 30
LONGEST_QUEUE = 300
AT_WORK = timedelta(minutes=10)
PASSAGE_MARGIN = 400
SEARCHED_CANDIDATES = 9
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


def passage(text: str, start: int, end: int) -> dict[str, str]:
    """The text around a mention, without the words that the margins cut through."""
    before, after = text[max(0, start - PASSAGE_MARGIN) : start], text[end : end + PASSAGE_MARGIN]
    if start > PASSAGE_MARGIN:
        before = before[before.find(" ", 0, 40) + 1 :]
    if end + PASSAGE_MARGIN < len(text) and (space := after.rfind(" ", -40)) > 0:
        after = after[:space]
    return {"before": before, "mention": text[start:end], "after": after}


def searched_candidates(project: Project, mention: str) -> list[str]:
    """For a mention that no worker has prepared."""
    return [entity.id for entity in kb.search(project, mention, SEARCHED_CANDIDATES)]


def queue_size(project: Project) -> int:
    """Selection waits for a retrain on the same worker, so the queue must outlast one for all at work."""
    recent = project.assignments.filter(shown_at__gt=timezone.now() - AT_WORK)
    return min(QUEUE_PER_EXPERT * max(1, recent.values("expert").distinct().count()), LONGEST_QUEUE)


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
    """What others left and second opinions come first, then audit and ordinary picks in proportion."""
    auditing = series.scored_on == ScoredOn.AUDIT and project.audit_share > 0
    picks = project.picks.order_by("id") if auditing else project.picks.filter(audit=False).order_by("id")
    seen = project.assignments.filter(expert=expert, pick=OuterRef("pk")).exclude(
        state=Assignment.State.LAPSED
    )
    if wanted := picks.filter(Q(state=Pick.State.RETURNED) | Q(awaits_second=True), ~Exists(seen)).first():
        return wanted

    queued = picks.filter(state=Pick.State.QUEUED)
    if auditing and (audit := queued.filter(audit=True).first()) and _is_due(project, audit):
        return audit
    return queued.filter(audit=False).first() or (queued.first() if series.pool_exhausted else None)


def _chance(pick: Pick, purpose: str) -> float:
    """A number from 0 up to 1 that is fixed by the mention."""
    return stable_rank(0, purpose, *pick.passage.values()) / 2**63


def _is_due(project: Project, audit: Pick) -> bool:
    asked = project.picks.filter(origin=Pick.Origin.SELECTED).exclude(state=Pick.State.QUEUED)
    counts = asked.aggregate(turn=Count("id"), audits=Count("id", filter=Q(audit=True)))
    turn = counts["turn"] + round(AUDIT_JITTER * (2 * _chance(audit, "turn") - 1))
    # Second opinions take their part of the budget, so fewer mentions are asked.
    mentions = round(project.budget / (1 + project.second_opinion_share))
    return audit_due(
        budget=mentions, share=project.audit_share, handed_out=turn, audits_handed_out=counts["audits"]
    )


def opinions_wanted(project: Project, pick: Pick) -> int:
    return 2 if _chance(pick, "second") < project.second_opinion_share else 1


def choose_second_opinions(project: Project) -> None:
    """Applies a new share to the mentions already handed out. Call it with the project locked."""
    for pick in project.picks.filter(origin=Pick.Origin.SELECTED).exclude(state=Pick.State.QUEUED):
        if pick.opinions != (wanted := opinions_wanted(project, pick)):
            pick.opinions = wanted
            update_state(pick)


def refill_if_low(project: Project, series: Series | None) -> None:
    if series:
        queued = list(project.picks.filter(state=Pick.State.QUEUED).values_list("audit", flat=True))
        size = queue_size(project)
        pool_is_low = not series.pool_exhausted and queued.count(False) < size * 2 / 3
        audit_is_low = not series.audit_exhausted and queued.count(True) < size / 2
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
    states = list(pick.assignments.values_list("state", flat=True))
    answers, held = states.count(Assignment.State.ANSWERED), Assignment.State.OPEN in states
    if answers or pick.decision_id:
        pick.state = Pick.State.ANSWERED
    else:
        pick.state = Pick.State.HELD if held else Pick.State.RETURNED
    pick.awaits_second = 0 < answers < pick.opinions and not held and not pick.decision_id
    pick.save(update_fields=["state", "opinions", "awaits_second"])
