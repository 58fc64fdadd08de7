"""The labels that experts' answers amount to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, Max, Q

from annotator.labeling.models import Answer, Assignment, Pick
from annotator.projects.models import Project
from modeling.records import Document, Label, Mention, Span


class Given(NamedTuple):
    """`start` and `end` are the span as the expert corrected it."""

    label: Label
    start: int
    end: int
    note: str
    audit: bool


def counted_answers(project: Project, **filters: object) -> dict[Span, Given]:
    """By each mention's original span. Where two experts answered one mention, the later answer holds."""
    counted = project.assignments.filter(state=Assignment.State.ANSWERED, charged=True, **filters)
    rows = counted.order_by("answer").values_list(
        *("pick__document__key", "pick__start", "pick__end", "answer__kind", "answer__entities"),
        *("answer__start", "answer__end", "answer__note", "pick__audit"),
    )
    return {
        Span(document, start, end): Given(Label(tuple(entities), kind == Answer.Kind.NOT_A_MENTION), *rest)
        for document, start, end, kind, entities, *rest in rows
    }


def training_labels(project: Project) -> dict[Span, Label]:
    return {span: given.label for span, given in counted_answers(project, pick__audit=False).items()}


def audit_labels(project: Project) -> dict[Span, Label]:
    return {span: given.label for span, given in counted_answers(project, pick__audit=True).items()}


def audit_stamp(project: Project) -> str:
    """Changes whenever the audit labels do."""
    audits = project.assignments.filter(pick__audit=True, charged=True)
    return "{number}-{newest}".format(**audits.aggregate(number=Count("id"), newest=Max("answer")))


def audit_counts(project: Project) -> dict[str, int]:
    return project.picks.filter(audit=True).aggregate(
        answered=Count("id", filter=Q(state=Pick.State.ANSWERED)),
        unanswered=Count("id", filter=Q(state=Pick.State.RETURNED)),
    )


def entity_ids_in_use(project: Project) -> set[str]:
    answered = project.assignments.filter(state=Assignment.State.ANSWERED)
    return {key for entities in answered.values_list("answer__entities", flat=True) for key in entities}


def with_answers(project: Project, documents: Sequence[Document]) -> Iterator[Document]:
    """The documents with the answers written in. One labelled only for audit gets the role `audit`."""
    answers = counted_answers(project)
    for document in documents:
        pairs = [(m, answers.get(s)) for m, s in zip(document.mentions or (), document.spans, strict=True)]
        for_audit = {bool(given and given.audit) for m, given in pairs if given or m.label is not None}
        yield replace(
            document,
            mentions=tuple(_answered(mention, given) if given else mention for mention, given in pairs),
            role="audit" if for_audit == {True} else document.role,
        )


def _answered(mention: Mention, given: Given) -> Mention:
    extra = {**mention.extra, "note": given.note} if given.note else mention.extra
    return replace(mention, start=given.start, end=given.end, label=given.label, extra=extra)
