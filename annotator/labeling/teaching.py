"""The only labels that selection, training and mention detection may learn from."""

from collections.abc import Mapping
from typing import NamedTuple

from annotator.kb import proposals
from annotator.labeling.labels import counted_answers
from annotator.labeling.removed import overruled_imports
from annotator.labeling.series import Split
from annotator.projects.models import Project
from modeling.records import Label, Span


class Teaching(NamedTuple):
    """By spans as corrected. `marked` gives the original span of each that an expert added or corrected."""

    labels: dict[Span, Label]
    marked: dict[Span, Span]


def teaching(project: Project, imported: Mapping[Span, Label], split: Split | None) -> Teaching:
    """`imported` holds the pool's own labels. Nothing comes from the audit, or from what is set aside."""
    answers = counted_answers(project, pick__audit=False)
    replaced = proposals.replacements(project)
    overruled = overruled_imports(project, split) if split else set()
    labels = {
        span: proposals.resolved(label, replaced) if replaced else label
        for span, label in imported.items()
        if span not in answers and span not in overruled
    }
    marked = {}
    for original, given in answers.items():
        span = Span(original.document, given.start, given.end)
        if given.added or span != original:
            if split and split.covers(span):
                continue
            marked[span] = original
        labels[span] = given.label
    return Teaching(labels, marked)
