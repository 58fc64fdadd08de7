"""Handing out mentions and taking answers. Each call is one short transaction under the project's lock."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.models import IMPORTS
from annotator.labeling import budget, picks, review, series, spans, verdicts
from annotator.labeling.models import Answer, Assignment, Pick
from annotator.projects.errors import Conflict
from annotator.projects.models import Membership, Project
from annotator.projects.services import locked

RESERVATION = timedelta(minutes=10)
# More time than this on one mention is taken to be a break.
LONGEST_THOUGHT = timedelta(minutes=5)

State = Assignment.State


@dataclass(frozen=True)
class Offer:
    state: Literal["ready", "preparing", "waiting", "finished"]
    detail: str = ""
    assignment: Assignment | None = None


HELD_BY_OTHERS = Offer(
    "waiting", "Other experts hold the remaining mentions. Any that they leave will come to you."
)
PAUSED = Offer("waiting", "An admin has paused the project. The next mention comes when it is resumed.")


def next_assignment(project: Project, expert: User) -> Offer:
    """The expert's open assignment if there is one, and otherwise a new one."""
    with locked(project):
        if project.archived:
            return Offer("finished", "The project is archived.")
        if project.paused:
            return PAUSED
        _lapse_expired(project)
        budget.charge_late_answers(project)
        # One that was undone and then left is already paid for, so it needs no budget.
        unsettled = Q(state=State.OPEN) | Q(state=State.LAPSED, charged=True, pick__state=Pick.State.RETURNED)
        mine = project.assignments.filter(expert=expert, state__in=(State.OPEN, State.LAPSED))
        if held := mine.filter(unsettled).order_by("id").first():
            return _hold(held)
        if project.spent >= project.budget:
            return Offer("finished", "The budget is spent. An admin can raise it.")
        if budget.share_is_spent(project, expert.pk):
            return Offer("finished", "You have given your share of the answers.")
        if not budget.free_units(project):
            return HELD_BY_OTHERS
        return _hand_out(project, expert)


def _lapse_expired(project: Project) -> None:
    for assignment in project.assignments.filter(state=State.OPEN, expires_at__lte=timezone.now()):
        _move(assignment, State.LAPSED)


def _move(assignment: Assignment, state: State) -> None:
    assignment.state = state
    assignment.save()
    picks.update_state(assignment.pick)


def _hold(assignment: Assignment) -> Offer:
    assignment.shown_at = timezone.now()
    assignment.expires_at = assignment.shown_at + RESERVATION
    _move(assignment, State.OPEN)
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
    current = series.current(project)
    if current and (pick := picks.next_pick(project, current, expert)):
        offer = _hold(_assignment_of(project, pick, expert))
        picks.refill_if_low(project, current)
        return offer

    if jobs.is_under_way(project, *IMPORTS):
        return Offer("preparing", "The project's files are being imported.")
    if not corpus.stored(project).filter(role="pool").exists():
        return Offer("preparing", "There is nothing to label until an admin uploads documents.")
    if not current or not (current.pool_exhausted and current.audit_exhausted):
        picks.refill_if_low(project, current)
        return Offer("preparing", "The next mentions are being chosen.")
    if project.picks.filter(state=Pick.State.HELD).exists():
        return HELD_BY_OTHERS
    budget.request_training(project)
    return Offer("finished", "No mention is left for you to label.")


def answer(assignment: Assignment, **fields: Any) -> None:
    """Repeating the latest answer changes nothing, and a different one corrects it free of charge."""
    project = assignment.project
    with locked(project):
        assignment.refresh_from_db(from_queryset=Assignment.objects.select_related("pick", "answer"))
        assignment.project = project
        new = Answer(assignment=assignment, **fields)
        verdicts.complete(project, assignment.pick, new)
        if verdicts.repeats(new, assignment.answer):
            return
        now, skipped = timezone.now(), new.kind == Answer.Kind.SKIP
        has_unit = assignment.state == State.OPEN and assignment.expires_at > now
        if assignment.state in (State.OPEN, State.LAPSED):
            assignment.seconds += min(now - assignment.shown_at, LONGEST_THOUGHT).total_seconds()
        _append(new, State.SKIPPED if skipped else State.ANSWERED)

        if assignment.charged:
            budget.revise(project)
        elif not skipped and budget.can_pay(project, assignment.expert_id, reserved=has_unit):
            budget.charge(project, assignment)
        if not project.picks.filter(state__in=(Pick.State.QUEUED, Pick.State.HELD)).exists():
            budget.request_training(project)


def _append(new: Answer, state: State) -> None:
    new.save()
    new.assignment.answer = new
    _move(new.assignment, state)
    review.refresh(new.assignment.project, new.assignment.pick)


def _find_unit(project: Project, expert: User, refusal: str) -> None:
    """The unit that the expert holds for another mention serves if no other is free."""
    if not budget.free_units(project):
        held = project.assignments.filter(expert=expert, state=State.OPEN, charged=False)
        held.update(expires_at=timezone.now())
    if not budget.can_pay(project, expert.pk):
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
