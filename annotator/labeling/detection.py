"""What a project's training labels teach mention detection."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from annotator.corpus import detection
from annotator.corpus import services as corpus
from annotator.labeling import series
from annotator.labeling.models import Series
from annotator.labeling.teaching import teaching
from annotator.projects.models import Project
from modeling.candidates.detection_settings import DetectionSettings
from modeling.records import Document, Mention, labels_of


def taught_settings(project: Project, arriving: Iterable[Document] = ()) -> DetectionSettings:
    """The admin's choices, and the strings that training labels link or reject.

    It needs no current series, so an import may call it with the documents that are `arriving`.
    Audit and test labels teach it nothing.
    """
    pool = [document for document in (*corpus.all_documents(project), *arriving) if document.role == "pool"]
    last = Series.objects.filter(project=project).order_by("number").last()
    mentions = defaultdict(list)
    for span, label in teaching(project, labels_of(pool), series.load(last) if last else None).labels.items():
        mentions[span.document].append(Mention(span.start, span.end, label))
    taught = (replace(document, mentions=tuple(mentions[document.id])) for document in pool)
    return detection.chosen(project).taught_by(taught)
