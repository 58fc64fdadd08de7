"""Mentions with everything that was said of them, for admins."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Prefetch, QuerySet

from annotator.corpus.services import label_from_json
from annotator.kb import proposals
from annotator.kb import services as kb
from annotator.labeling.labels import counted_answers
from annotator.labeling.models import Answer, Assignment, Decision, Pick, Review, Verdict
from annotator.projects.models import Project
from modeling.records import Label, Span


def describe(project: Project, picks: QuerySet[Pick]) -> list[dict[str, Any]]:
    """The number of queries does not depend on the number of picks."""
    found = list(
        picks.annotate(key=F("document__key")).prefetch_related(
            Prefetch("reviews", Review.objects.filter(decision=None).order_by("id")),
            *("assignments__history", "assignments__expert", "decisions__admin"),
        )
    )
    given = counted_answers(project, keep_pending=True, pick__in=found)
    replaced = proposals.replacements(project, keep_pending=True)
    events = {pick: _events(pick) for pick in found}
    ids = {key for pick in found for key in (*pick.candidates, *(pick.imported_label or ()))}
    ids.update(key for listed in events.values() for verdict, _ in listed for key in verdict.entities)
    ids.update(key for key_list in replaced.values() for key in key_list)
    entities = {entity.id: entity for entity in kb.find(project, sorted(ids))}

    def named(keys: Sequence[str]) -> list[Any]:
        return [entities[key] for key in keys if key in entities]

    def shown(label: Label, start: int, end: int) -> dict[str, Any]:
        kind = "not_a_mention" if label.rejected else "entity" if label.entities else "nil"
        return {"kind": kind, "entities": named(label.entities), "start": start, "end": end}

    def label_of(pick: Pick, span: Span) -> dict[str, Any] | None:
        if holding := given.get(span):
            return shown(holding.label, holding.start, holding.end)
        imported = label_from_json(pick.imported_label)
        return shown(proposals.resolved(imported, replaced), pick.start, pick.end) if imported else None

    return [
        {
            **vars(pick),
            "document": pick.key,
            "candidates": named(pick.candidates),
            "label": label_of(pick, Span(pick.key, pick.start, pick.end)),
            "reviews": pick.reviews.all(),
            "events": [{**vars(v), "entities": named(v.entities), **about} for v, about in events[pick]],
        }
        for pick in found
    ]


def _events(pick: Pick) -> list[tuple[Verdict, dict[str, Any]]]:
    def about(verdict: Answer | Decision, by: str, stage: str, latest: int | None) -> dict[str, Any]:
        flagged = isinstance(verdict, Answer) and verdict.flagged
        return {"by": by, "stage": stage, "latest": verdict.pk == latest, "flagged": flagged}

    events: list[tuple[Verdict, dict[str, Any]]] = [
        (answer, about(answer, a.expert.username, "second" if a.second_opinion else "first", a.answer_id))
        for a in pick.assignments.all()
        for answer in a.history.all()
    ]
    events += [(d, about(d, d.admin.username, "decision", pick.decision_id)) for d in pick.decisions.all()]
    return sorted(events, key=lambda event: event[0].created_at)


def describe_proposals(project: Project, **filters: object) -> list[dict[str, Any]]:
    found = list(project.proposals.filter(**filters).select_related("proposer").order_by("id"))
    uses: dict[str, list[int]] = {proposal.key: [] for proposal in found}
    answered = project.assignments.filter(state=Assignment.State.ANSWERED).order_by("answer")
    for entities, pick in answered.values_list("answer__entities", "pick") if found else ():
        for key in uses.keys() & entities:
            uses[key].append(pick)
    first = project.picks.filter(pk__in=[used[0] for used in uses.values() if used])
    passages = dict(first.values_list("id", "passage"))
    targets = {e.id: e for e in kb.find(project, [p.merged_into for p in found if p.merged_into])}
    return [
        {
            "proposal": proposal,
            "merged_into": targets.get(proposal.merged_into),
            "uses": len(uses[proposal.key]),
            "passage": passages[uses[proposal.key][0]] if uses[proposal.key] else None,
        }
        for proposal in found
    ]
