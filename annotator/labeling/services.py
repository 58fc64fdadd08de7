"""Handing out mentions and taking answers. Each call is one short transaction under the project's lock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import IMPORTS
from annotator.labeling import budget, picks, queue, review, series, spans, verdicts
from annotator.labeling.models import Answer, Assignment, Pick
from annotator.prepared import Prepared
from annotator.projects.errors import Conflict
from annotator.projects.models import Membership, Project
from annotator.projects.services import locked

RESERVATION = timedelta(minutes=10)
# More time than this on one mention is taken to be a break.
LONGEST_THOUGHT = timedelta(minutes=5)

State = Assignment.State
CHANGING = ["state", "expires_at", "charged", "answer", "second_opinion", "shown_at", "seconds"]


@dataclass(frozen=True)
class Offer:
    state: Literal["ready", "preparing", "waiting", "finished"]
    detail: str = ""
    assignment: Assignment | None = None
    # Where making the offer has read it.
    share: budget.Share | None = None


HELD_BY_OTHERS = Offer(
    "waiting", "Other experts hold the remaining mentions. Any that they leave will come to you."
)
PAUSED = Offer("waiting", "An admin has paused the project. The next mention comes when it is resumed.")


def next_assignment(project: Project, expert: User) -> Offer:
    """The expert's open assignment if there is one, and otherwise a new one."""
    with locked(project):
        return _next(project, expert)


def _next(project: Project, expert: User) -> Offer:
    if project.archived:
        return Offer("finished", "The project is archived.")
    if project.paused:
        return PAUSED
    if held := _catch_up(project, expert):
        return _hold(held)
    share = budget.share_of(project, expert.pk)
    if project.spent >= project.budget:
        offer = Offer("finished", "The budget is spent. An admin can raise it.")
    elif share.is_spent:
        offer = Offer("finished", "You have given your share of the answers.")
    else:
        offer = _hand_out(project, expert) if share.free_units else HELD_BY_OTHERS
    return replace(offer, share=share)


@Prepared
def _unsettled(project: int, expert: int, now: datetime) -> QuerySet[Assignment]:
    """Reservations that have run out, answers that came late, and what the expert has yet to answer."""
    every = Assignment.objects.filter(project=project).values("id")
    ids = every.filter(state=State.OPEN, expires_at__lte=now).union(
        every.filter(state=State.ANSWERED, charged__in=[False]),
        every.filter(state__in=(State.OPEN, State.LAPSED), expert=expert),
    )
    return Assignment.objects.filter(pk__in=ids).order_by("id")


def _catch_up(project: Project, expert: User) -> Assignment | None:
    """Frees and charges what is due, and returns the assignment that the expert should go back to."""
    now = timezone.now()
    unsettled = _unsettled(project.pk, expert.pk, now)
    for assignment in unsettled:
        assignment.project = project
        if assignment.state == State.OPEN and assignment.expires_at <= now:
            _move(assignment, State.LAPSED)
    if any(assignment.state == State.ANSWERED for assignment in unsettled):
        budget.charge_late_answers(project)
    for own in (assignment for assignment in unsettled if assignment.expert_id == expert.pk):
        # One that was undone and then left is already paid for, so it needs no budget.
        undone = own.state == State.LAPSED and own.charged and own.pick.state == Pick.State.RETURNED
        if own.state == State.OPEN or undone:
            return own
    return None


def _move(assignment: Assignment, state: State, among: Sequence[Assignment] | None = None) -> None:
    """`among` is all the assignments of its pick, where the caller has them."""
    assignment.state = state
    assignment.save(update_fields=CHANGING if assignment.pk else None)
    picks.update_state(assignment.pick, among)


def _hold(assignment: Assignment) -> Offer:
    assignment.shown_at = timezone.now()
    assignment.expires_at = assignment.shown_at + RESERVATION
    _move(assignment, State.OPEN, [assignment] if assignment.pick.state == Pick.State.QUEUED else None)
    return Offer("ready", assignment=assignment)


def _assignment_of(project: Project, pick: Pick, expert: User) -> Assignment:
    if pick.state == Pick.State.QUEUED:
        pick.opinions = picks.opinions_wanted(project, pick)
        return Assignment(project=project, pick=pick, expert=expert)
    # Taking up one's own lapsed assignment keeps a tab that still shows it from being charged twice.
    assignment = pick.assignments.filter(expert=expert).first() or Assignment(
        project=project, pick=pick, expert=expert
    )
    assignment.second_opinion = pick.awaits_second
    return assignment


def _hand_out(project: Project, expert: User) -> Offer:
    current, waiting = series.current(project), queue.measure(project)
    if current and (pick := queue.next_pick(project, current, waiting, expert.pk)):
        queue.refill_if_low(project, current, waiting)
        return _hold(_assignment_of(project, pick, expert))

    if jobs.is_under_way(project, *IMPORTS):
        return Offer("preparing", "The project's files are being imported.")
    if not corpus.stored(project).filter(role="pool").exists():
        return Offer("preparing", "There is nothing to label until an admin uploads documents.")
    if not current or not (current.pool_exhausted and current.audit_exhausted):
        queue.refill_if_low(project, current, waiting)
        return Offer("preparing", "The next mentions are being chosen.")
    if project.picks.filter(state=Pick.State.HELD).exists():
        return HELD_BY_OTHERS
    budget.request_training(project)
    return Offer("finished", "No mention is left for you to label.")


@Prepared
def _pick(pick: int) -> QuerySet[Any]:
    """It also says whether the project has another that is yet to be answered."""
    others = Pick.objects.filter(project=OuterRef("project")).exclude(pk=pick)
    unanswered = others.filter(state__in=(Pick.State.QUEUED, Pick.State.HELD))
    return Pick.objects.filter(pk=pick).annotate(others_remain=Exists(unanswered))


@Prepared
def _assignments(pick: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pick=pick)


def answer(given: Assignment, **fields: Any) -> Assignment:
    """Repeating the latest answer changes nothing, and a different one corrects it free of charge.

    Returns the assignment as it then stands.
    """
    with locked(given.project):
        return _answer(given, fields)


def answer_and_go_on(given: Assignment, expert: User, **fields: Any) -> tuple[Assignment, Offer]:
    """`answer` and `next_assignment` in one transaction, which is one wait for the disk."""
    with locked(given.project):
        return _answer(given, fields), _next(given.project, expert)


def _answer(given: Assignment, fields: dict[str, Any]) -> Assignment:
    project = given.project
    (pick,), among = _pick(given.pick_id), _assignments(given.pick_id)
    assignment = among[among.index(given)]
    assignment.project, assignment.pick = project, pick
    new = Answer(assignment=assignment, **fields)
    verdicts.complete(project, pick, new)
    if verdicts.repeats(new, assignment.answer):
        return assignment
    now, skipped, was_charged = timezone.now(), new.kind == Answer.Kind.SKIP, assignment.charged
    share = budget.share_of(project, assignment.expert_id)
    has_unit = assignment.state == State.OPEN and assignment.expires_at > now
    assignment.charged = was_charged or (not skipped and share.can_pay(has_unit=has_unit))
    if assignment.state in (State.OPEN, State.LAPSED):
        assignment.seconds += min(now - assignment.shown_at, LONGEST_THOUGHT).total_seconds()
    _append(new, State.SKIPPED if skipped else State.ANSWERED, among)

    if was_charged:
        budget.revise(project)
    elif assignment.charged:
        budget.charge(share)
    if not pick.others_remain:
        budget.request_training(project)
    return assignment


def _append(new: Answer, state: State, among: Sequence[Assignment] = ()) -> None:
    assignment = new.assignment
    is_first = len(among) == 1 and not assignment.answer_id and not assignment.pick.decision_id
    new.save()
    assignment.answer = new
    _move(assignment, state, among)
    if new.flagged or not is_first:
        review.refresh(assignment.project, assignment.pick)


def _find_unit(project: Project, expert: User, refusal: str) -> None:
    """The unit that the expert holds for another mention serves if no other is free."""
    if not budget.share_of(project, expert.pk).free_units:
        held = project.assignments.filter(expert=expert, state=State.OPEN, charged=False)
        held.update(expires_at=timezone.now())
    if not budget.share_of(project, expert.pk).can_pay():
        raise Conflict(refusal)


def add_mention(beside: Assignment, *, start: int, end: int) -> Offer:
    """Hands the expert a mention that was missed in the document of one of their assignments."""
    project, expert, document = beside.project, beside.expert, beside.pick.document
    with locked(project):
        own = project.assignments.filter(expert=expert, pick__origin=Pick.Origin.ADDED, state=State.OPEN)
        if repeated := own.filter(pick__document=document, pick__start=start, pick__end=end).first():
            return _hold(repeated)
        if project.paused:
            raise Conflict("The project is paused.")
        spans.check(document, start, end)
        _find_unit(project, expert, "No budget is left for another mention.")
        pick = project.picks.create(
            document=document,
            start=start,
            end=end,
            audit=False,
            origin=Pick.Origin.ADDED,
            passage=picks.passage(document.text, start, end),
            candidates=picks.searched_candidates(project, document.text[start:end]),
        )
        return _hold(Assignment(project=project, pick=pick, expert=expert))


def undo(project: Project, expert: User) -> Offer:
    """Withdraws the expert's last answer and reopens its assignment. What was charged stays charged."""
    with locked(project):
        own = project.assignments.filter(expert=expert)
        last = own.filter(state__in=(State.ANSWERED, State.SKIPPED)).order_by("-answer").first()
        if last is None:
            raise Conflict("You have no answer to undo.")
        if not last.charged:
            _find_unit(project, expert, "No budget is left to reopen that mention.")
        _append(
            Answer(assignment=last, kind=Answer.Kind.UNDO, start=last.pick.start, end=last.pick.end),
            State.OPEN,
        )
        if last.charged:
            budget.revise(project)
        return _hold(last)


def update_member(member: Membership, **changes: Any) -> None:
    """Raising a member's budget also counts their answers that came late."""
    with locked(member.project):
        Membership.objects.filter(pk=member.pk).update(**changes)
        member.refresh_from_db(fields=["role", "budget"])
        budget.charge_late_answers(member.project)
