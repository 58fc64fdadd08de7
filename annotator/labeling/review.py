"""What admins settle: disagreements, flags, suspect labels and proposed entities."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User

from annotator.corpus import services as corpus
from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.kb import proposals
from annotator.kb import services as kb
from annotator.kb.models import Proposal, record_of
from annotator.labeling import budget, picks, removed, spans, verdicts
from annotator.labeling.models import Answer, Decision, Pick, Review, Verdict
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.errors import InputError
from modeling.records import Span

Cause = Review.Cause
GIVEN_CANDIDATES_SHOWN = 8


def waiting(project: Project) -> dict[str, int]:
    return {
        "reviews": project.reviews.filter(decision=None).values("pick").distinct().count(),
        "proposals": project.proposals.filter(state=Proposal.State.PENDING).count(),
        "removed": removed.count_waiting(project),
    }


def refresh(project: Project, pick: Pick) -> None:
    """Opens and withdraws a pick's flag and disagreement to match the answers given since its decision."""
    answers = Answer.objects.filter(pk__in=pick.assignments.values("answer"))
    if pick.decision:
        answers = answers.filter(created_at__gt=pick.decision.created_at)
    opinions: list[Verdict] = [a for a in answers if a.kind not in (Answer.Kind.SKIP, Answer.Kind.UNDO)]
    opinions += [pick.decision] if pick.decision else []
    wanted = {Cause.FLAG: any(a.flagged for a in answers), Cause.DISAGREEMENT: _differ(project, opinions)}

    queued = set(pick.reviews.filter(decision=None).values_list("cause", flat=True))
    for cause, is_wanted in wanted.items():
        if is_wanted and cause not in queued:
            project.reviews.create(pick=pick, cause=cause)
        elif cause in queued and not is_wanted:
            pick.reviews.filter(decision=None, cause=cause).delete()


def _differ(project: Project, opinions: list[Verdict]) -> bool:
    if len(opinions) < 2:
        return False
    replaced = proposals.replacements(project, keep_pending=True)
    labels = [(proposals.resolved(opinion.label, replaced), opinion) for opinion in opinions]
    return len({(label.rejected, frozenset(label.entities), o.start, o.end) for label, o in labels}) > 1


def decide(project: Project, pick: Pick, admin: User, **fields: Any) -> None:
    """The decision becomes the mention's label, settles its reviews, and costs no budget."""
    with locked(project):
        pick.refresh_from_db()
        decision = Decision(pick=pick, admin=admin, **fields)
        verdicts.complete(project, pick, decision)
        unsettled = pick.reviews.filter(decision=None)
        if verdicts.repeats(decision, pick.decision) and not unsettled.exists():
            return
        decision.save()
        unsettled.update(decision=decision)
        pick.decision = decision
        pick.save(update_fields=["decision"])
        picks.update_state(pick)
        budget.revise(project)


def mark_suspects(project: Project, reasons: Mapping[Span, str]) -> None:
    """Replaces the open suspects. Spans are those of training labels; a settled one is not queued again."""
    with locked(project):
        project.reviews.filter(cause=Cause.SUSPECT, decision=None).delete()
        found = {span: _pick_at(project, span) or _pick_of_imported(project, span) for span in reasons}
        Review.objects.bulk_create(
            Review(project=project, pick=pick, cause=Cause.SUSPECT, reason=reasons[span])
            for span, pick in found.items()
            if pick and not pick.decision_id
        )
        project.picks.filter(origin=Pick.Origin.IMPORTED, reviews=None, decision=None).delete()


def _pick_at(project: Project, span: Span) -> Pick | None:
    document = corpus.stored(project).filter(key=span.document)
    return Pick.objects.filter(spans.standing_at(span.start, span.end), document__in=document).first()


def _pick_of_imported(project: Project, span: Span) -> Pick | None:
    for document in corpus.stored(project).filter(key=span.document):
        for start, end, label, candidates, _ in document.mentions:
            if (start, end) == (span.start, span.end) and label is not None:
                given = [candidate[0] for candidate in candidates or ()][:GIVEN_CANDIDATES_SHOWN]
                found = given or picks.searched_candidates(project, document.text[start:end])
                return project.picks.create(
                    document=document,
                    start=start,
                    end=end,
                    audit=False,
                    state=Pick.State.ANSWERED,
                    origin=Pick.Origin.IMPORTED,
                    imported_label=label,
                    passage=picks.passage(document.text, start, end),
                    candidates=list(dict.fromkeys([*(label or ()), *found])),
                )
    return None


def settle_proposal(
    project: Project, proposal: Proposal, *, state: str, merged_into: str = "", **wording: str
) -> None:
    """`wording` is a better name or description. Labels follow: see `proposals.replacements`."""
    with locked(project):
        proposal.refresh_from_db()
        if proposal.state == Proposal.State.ACCEPTED:
            if state == proposal.state and not wording:
                return
            raise Conflict("An accepted entity is part of the knowledge base, and stays as it is.")
        if state == Proposal.State.MERGED and all(e.proposed for e in kb.find(project, [merged_into])):
            raise InputError(f"The knowledge base has no entity with the id {merged_into!r}.")
        proposal.state, proposal.merged_into = state, merged_into if state == Proposal.State.MERGED else ""
        entity = proposal.entity
        name, description = wording.get("name", entity.name), wording.get("description", entity.description)
        proposal.record = record_of(replace(entity, name=name, description=description))
        proposal.save()
        for review in project.reviews.filter(cause=Cause.DISAGREEMENT, decision=None):
            refresh(project, review.pick)
        budget.revise(project)
        enqueue(Kind.SELECT, project)
