"""The labels that experts' answers and admins' decisions amount to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, F, Max, Q

from annotator.kb import former, proposals
from annotator.kb.models import Proposal
from annotator.labeling.models import Answer, Assignment, Decision, Pick
from annotator.projects.models import Project
from modeling.records import Document, Label, Mention, Span


class Given(NamedTuple):
    """`start` and `end` are the span as the expert corrected it."""

    label: Label
    start: int
    end: int
    note: str
    audit: bool
    added: bool


def counted_answers(
    project: Project, *, keep_pending: bool = False, as_stored: bool = False, **filters: object
) -> dict[Span, Given]:
    """By each mention's original span. A decision holds, else the latest answer that is no second opinion.

    An entity that is only proposed counts as not in the knowledge base, unless `keep_pending`. An answer
    that names a removed entity is left out. With `as_stored`, no id is followed and no answer left out.
    """
    place = ("pick__document__key", "pick__start", "pick__end", "pick__audit", "pick__origin")
    said = ("kind", "entities", "start", "end", "note")
    counted = project.assignments.filter(state=Assignment.State.ANSWERED, charged=True, **filters)
    decisions = Decision.objects.filter(pick__project=project, pick__decision=F("pk"), **filters)
    rows = [
        *counted.order_by("-second_opinion", "answer").values_list(*place, *(f"answer__{f}" for f in said)),
        *decisions.values_list(*place, *said),
    ]
    replaced = {} if as_stored else proposals.replacements(project, keep_pending=keep_pending)
    removed = set() if as_stored else former.removed(project)
    answers = {}
    for document, at, to, audit, origin, kind, entities, start, end, note in rows:
        label = proposals.resolved(Label(tuple(entities), kind == Answer.Kind.NOT_A_MENTION), replaced)
        answers[Span(document, at, to)] = Given(label, start, end, note, audit, origin == Pick.Origin.ADDED)
    return {span: given for span, given in answers.items() if removed.isdisjoint(given.label.entities)}


def training_labels(project: Project) -> dict[Span, Label]:
    """By each mention's span as corrected."""
    answers = counted_answers(project, pick__audit=False)
    return {Span(span.document, given.start, given.end): given.label for span, given in answers.items()}


def audit_labels(project: Project) -> dict[Span, Label]:
    """Leaves out mentions whose entity the knowledge base owes to audit answers: they would flatter it."""
    unearned = set(
        project.proposals.filter(state=Proposal.State.ACCEPTED, proposer__isnull=False).values_list(
            "key", flat=True
        )
    )
    if unearned:
        unearned -= {key for label in training_labels(project).values() for key in label.entities}
    answers = counted_answers(project, pick__audit=True)
    return {span: given.label for span, given in answers.items() if unearned.isdisjoint(given.label.entities)}


def audit_stamp(project: Project) -> str:
    """Changes whenever the audit labels may have."""
    audits = project.picks.filter(audit=True).aggregate(
        charged=Count("assignments", filter=Q(assignments__charged=True)),
        answer=Max("assignments__answer"),
        decided=Max("decision"),
    )
    settled = (
        project.proposals.exclude(state=Proposal.State.PENDING).exists() or project.former_entities.exists()
    )
    return "{charged}-{answer}-{decided}-{0}".format(project.revision if settled else 0, **audits)


def audit_counts(project: Project) -> dict[str, int]:
    return project.picks.filter(audit=True).aggregate(
        answered=Count("id", filter=Q(state=Pick.State.ANSWERED)),
        unanswered=Count("id", filter=Q(state=Pick.State.RETURNED)),
    )


def with_answers(project: Project, documents: Sequence[Document]) -> Iterator[Document]:
    """The documents with the answers written in. One labelled only for audit gets the role `audit`."""
    by_document: dict[str, dict[Span, Given]] = defaultdict(dict)
    for span, answer in counted_answers(project, keep_pending=True).items():
        by_document[span.document][span] = answer
    replaced = proposals.replacements(project, keep_pending=True)
    for document in documents:
        answers = by_document[document.id]
        pairs = [
            (m, answers.pop(s, None)) for m, s in zip(document.mentions or (), document.spans, strict=True)
        ]
        for_audit = {bool(given and given.audit) for m, given in pairs if given or m.label is not None}
        mentions = [_answered(m, given) if given else _resolved(m, replaced) for m, given in pairs]
        if added := [
            _answered(Mention(0, 0), given) for given in answers.values() if not given.label.rejected
        ]:
            mentions = sorted(mentions + added, key=lambda mention: (mention.start, mention.end))
        yield replace(
            document, mentions=tuple(mentions), role="audit" if for_audit == {True} else document.role
        )


def _resolved(mention: Mention, replaced: proposals.Replacements) -> Mention:
    return (
        replace(mention, label=proposals.resolved(mention.label, replaced))
        if mention.label and replaced
        else mention
    )


def _answered(mention: Mention, given: Given) -> Mention:
    extra = {**mention.extra, "note": given.note} if given.note else mention.extra
    if "text" in extra and (given.start, given.end) != (mention.start, mention.end):
        # An import checks a mention's stated text against its offsets.
        extra = {key: value for key, value in extra.items() if key != "text"}
    return replace(mention, start=given.start, end=given.end, label=given.label, extra=extra)
