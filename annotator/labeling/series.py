"""Splitting a project's mentions into those that may be trained on and those that score the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.corpus.services import label_from_json, label_to_json
from annotator.jobs.models import Kind
from annotator.jobs.services import enqueue
from annotator.labeling.models import Holdout, Pick, ScoredOn, Series
from annotator.prepared import Prepared
from annotator.projects.models import Project
from modeling.evaluation.audit import RESERVE_SIZE, audit_rank, passage_of, plan_audit
from modeling.records import NIL, Document, Label, Span, labels_of, spans_of


class Scored(NamedTuple):
    span: Span
    cluster: str
    label: Label | None


@dataclass(frozen=True)
class Split:
    scored_on: ScoredOn
    aside: dict[Span, str]
    reserve: list[Scored]

    @cached_property
    def _clusters(self) -> set[tuple[str, str]]:
        return {(span.document, cluster) for span, cluster in self.aside.items()}

    def covers(self, span: Span) -> bool:
        """Whether any span, a mention's or not, lies in a document or passage that is set aside."""
        names = span.document, passage_of(span)
        return any((span.document, name) in self._clusters for name in names)


@Prepared
def _numbered(project: int, number: int) -> QuerySet[Series]:
    return Series.objects.filter(project=project, number=number)


def current(project: Project) -> Series | None:
    """None until a worker has split the project's latest data."""
    return _numbered.first(project.pk, project.series)


def restart(project: Project) -> None:
    """Starts a new series. Call it with the project locked."""
    project.series += 1
    project.save(update_fields=["series"])
    project.picks.filter(state=Pick.State.QUEUED).delete()
    enqueue(Kind.SELECT, project)


def start_encoding(series: Series) -> None:
    """Once for each series, so that an encoder that cannot be loaded is not tried after every answer."""
    if Series.objects.filter(pk=series.pk, encoding_started=False).update(encoding_started=True):
        enqueue(Kind.ENCODE, series.project)


def picked_spans(project: Project, **filters: object) -> list[Span]:
    """The mentions that have been handed to an expert, oldest first."""
    picks = project.picks.filter(**filters).exclude(state=Pick.State.QUEUED).order_by("id")
    return [Span(*row) for row in picks.values_list("document__key", "start", "end")]


def plan(project: Project, documents: Sequence[Document]) -> Split:
    """A mention that was once asked for audit is never trained on, nor one asked for training audited."""
    aside = _audited_clusters(project)
    if test := labels_of(document for document in documents if document.role != "pool"):
        return Split(
            ScoredOn.TEST, aside, [Scored(span, span.document, label) for span, label in test.items()]
        )

    seed = project.modeling_settings.seed
    if project.audit_share > 0:
        aside = _set_aside(project, documents, seed) | aside
    reserve = sorted(aside, key=lambda span: audit_rank(span, seed))[:RESERVE_SIZE]
    scored_on = ScoredOn.AUDIT if reserve else ScoredOn.NOTHING
    return Split(scored_on, aside, [Scored(span, aside[span], None) for span in reserve])


def _set_aside(project: Project, documents: Sequence[Document], seed: int) -> dict[Span, str]:
    if given := spans_of(document for document in documents if document.role == "audit"):
        return {span: span.document for span in given}

    # `plan_audit` leaves labelled mentions in the pool, so those already handed out pose as labelled.
    asked = set(picked_spans(project, audit=False))

    def marked(document: Document) -> Document:
        mentions = zip(document.spans, document.mentions or (), strict=True)
        return replace(
            document, mentions=tuple(replace(m, label=NIL) if s in asked else m for s, m in mentions)
        )

    return plan_audit([marked(document) for document in documents if document.role == "pool"], seed=seed)


def _audited_clusters(project: Project) -> dict[Span, str]:
    audited = picked_spans(project, audit=True)
    if not audited:
        return {}
    aside = load(Series.objects.filter(project=project).latest("number")).aside
    clusters = {aside[span] for span in audited}
    return {span: cluster for span, cluster in aside.items() if cluster in clusters}


def store(project: Project, split: Split) -> Series:
    series = Series.objects.create(project=project, number=project.series, scored_on=split.scored_on)
    Holdout.objects.create(
        series=series,
        aside=[[*span, cluster] for span, cluster in split.aside.items()],
        reserve=[[*span, cluster, label_to_json(label)] for span, cluster, label in split.reserve],
    )
    return series


def load(series: Series) -> Split:
    aside = Holdout.objects.values_list("aside", flat=True).get(series=series)
    return Split(ScoredOn(series.scored_on), {Span(*row[:3]): row[3] for row in aside}, reserve_of(series))


def reserve_of(series: Series) -> list[Scored]:
    reserve = Holdout.objects.values_list("reserve", flat=True).get(series=series)
    return [Scored(Span(*row[:3]), row[3], label_from_json(row[4])) for row in reserve]
