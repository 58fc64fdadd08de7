"""What a project's training labels teach mention detection."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from annotator.corpus import detection
from annotator.corpus import services as corpus
from annotator.kb import proposals
from annotator.labeling import labels, removed, series
from annotator.labeling.models import Series
from annotator.projects.models import Project
from modeling.candidates.detection_settings import DetectionSettings
from modeling.records import Document, Mention, Span, labels_of


def taught_settings(project: Project, arriving: Iterable[Document] = ()) -> DetectionSettings:
    """The admin's choices, and the strings that training labels link or reject.

    It needs no current series, so an import may call it with the documents that are `arriving`.
    Audit and test labels teach it nothing.
    """
    pool = [document for document in (*corpus.all_documents(project), *arriving) if document.role == "pool"]
    replaced = proposals.replacements(project)
    answers = labels.counted_answers(project, pick__audit=False)
    last = Series.objects.filter(project=project).order_by("number").last()
    split = series.load(last) if last else None
    overruled = removed.overruled_imports(project, split) if split else set()

    mentions = defaultdict(list)
    for span, label in labels_of(pool).items():
        if span not in answers and span not in overruled:
            mentions[span.document].append(Mention(span.start, span.end, proposals.resolved(label, replaced)))
    for original, given in answers.items():
        span = Span(original.document, given.start, given.end)
        if not ((given.added or span != original) and split and split.covers(span)):
            mentions[span.document].append(Mention(span.start, span.end, given.label))
    taught = (replace(document, mentions=tuple(mentions[document.id])) for document in pool)
    return detection.chosen(project).taught_by(taught)
