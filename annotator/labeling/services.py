"""Handing out mentions and taking answers. Each call is one short transaction under the project's lock."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from annotator.corpus import services as corpus
from annotator.corpus.models import Document
from annotator.jobs import services as jobs
from annotator.jobs.models import IMPORTS
from annotator.kb import services as kb
from annotator.labeling import budget, picks, series
from annotator.labeling.models import Answer, Assignment, Pick
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.errors import InputError

RESERVATION = timedelta(minutes=10)

State = Assignment.State


@dataclass(frozen=True)
class Offer:
    state: Literal["ready", "preparing", "waiting", "finished"]
    detail: str = ""
    assignment: Assignment | None = None


HELD_BY_OTHERS = Offer(
    "waiting", "Other experts hold the remaining mentions. Any that they leave will come to you."
)


def next_assignment(project: Project, expert: User) -> Offer:
    """The expert's open assignment if there is one, and otherwise a new one."""
    with locked(project):
        _lapse_expired(project)
        budget.charge_late_answers(project)
        # One that was undone and then left is already paid for, so it needs no budget.
        unsettled = Q(state=State.OPEN) | Q(state=State.LAPSED, charged=True, pick__state=Pick.State.RETURNED)
        mine = project.assignments.filter(expert=expert, state__in=(State.OPEN, State.LAPSED))
        if held := mine.filter(unsettled).order_by("id").first():
            return _hold(held)
        if project.spent >= project.budget:
            return Offer("finished", "The budget is spent. An admin can raise it.")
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
    assignment.expires_at = timezone.now() + RESERVATION
    _move(assignment, State.OPEN)
    return Offer("ready", assignment=assignment)


def _hand_out(project: Project, expert: User) -> Offer:
    current = series.current(project)
    if current and (pick := picks.next_pick(project, current, expert)):
        # Taking up one's own lapsed assignment keeps a tab that still shows it from being charged twice.
        own = pick.assignments.filter(expert=expert).first()
        offer = _hold(own or Assignment(project=project, pick=pick, expert=expert))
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


def answer(
    assignment: Assignment,
    *,
    kind: str,
    entities: Sequence[str] = (),
    start: int | None = None,
    end: int | None = None,
    note: str = "",
) -> None:
    """Repeating the latest answer changes nothing, and a different one corrects it free of charge."""
    project, pick = assignment.project, assignment.pick
    given = {
        "kind": kind,
        "entities": list(entities),
        "start": pick.start if start is None else start,
        "end": pick.end if end is None else end,
        "note": note,
    }
    with locked(project):
        assignment.refresh_from_db(fields=["state", "expires_at", "charged", "answer"])
        if assignment.answer and all(getattr(assignment.answer, name) == given[name] for name in given):
            return
        new = Answer(assignment=assignment, **given)
        _check(project, pick, new)
        has_unit = assignment.state == State.OPEN and assignment.expires_at > timezone.now()
        _append(new, State.SKIPPED if kind == Answer.Kind.SKIP else State.ANSWERED)

        if assignment.charged:
            budget.revise(project)
        elif kind != Answer.Kind.SKIP and budget.can_pay(project, reserved=has_unit):
            budget.charge(project, assignment)
        if not project.picks.filter(state__in=(Pick.State.QUEUED, Pick.State.HELD)).exists():
            budget.request_training(project)


def _append(new: Answer, state: State) -> None:
    new.save()
    new.assignment.answer = new
    _move(new.assignment, state)


def _check(project: Project, pick: Pick, new: Answer) -> None:
    known = {entity.id for entity in kb.find(project, new.entities)}
    if unknown := [key for key in new.entities if key not in known]:
        raise InputError(f"The knowledge base has no entity with the id {unknown[0]!r}.")
    if (new.start, new.end) == (pick.start, pick.end):
        return

    length, mentions = Document.objects.values_list("length", "mentions").get(pk=pick.document_id)
    if not new.start < new.end <= length:
        raise InputError(f"{new.start}-{new.end} is not a span of this document's {length} characters.")
    # Two mentions on one span could not be told apart in an export.
    others = project.assignments.filter(pick__document=pick.document_id, state=State.ANSWERED).exclude(
        pick=pick
    )
    moved_there = others.filter(answer__start=new.start, answer__end=new.end)
    if any(mention[:2] == [new.start, new.end] for mention in mentions) or moved_there.exists():
        raise InputError(
            f'{new.start}-{new.end} is already another mention. Answer "not a mention" for this one.'
        )


def undo(project: Project, expert: User) -> Offer:
    """Withdraws the expert's last answer and reopens its assignment. What was charged stays charged."""
    with locked(project):
        own = project.assignments.filter(expert=expert)
        last = own.filter(state__in=(State.ANSWERED, State.SKIPPED)).order_by("-answer").first()
        if last is None:
            raise Conflict("You have no answer to undo.")
        if not last.charged and not budget.free_units(project):
            # The unit that the expert holds for a later mention can serve for this one instead.
            own.filter(state=State.OPEN, charged=False).update(expires_at=timezone.now())
            if not budget.free_units(project):
                raise Conflict("No budget is left to reopen that mention.")
        _append(
            Answer(assignment=last, kind=Answer.Kind.UNDO, start=last.pick.start, end=last.pick.end),
            State.OPEN,
        )
        if last.charged:
            budget.revise(project)
        return _hold(last)
