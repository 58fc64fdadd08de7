"""The queue of mentions for an admin to settle: disagreements, flags and suspect labels."""

from collections.abc import Mapping

from django.db.models import Q

from annotator.corpus import services as corpus
from annotator.labeling.models import Assignment, Pick, Review
from annotator.labeling.picks import passage
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.records import Span


def mark_suspects(project: Project, reasons: Mapping[Span, str]) -> None:
    """Replaces the open suspects. Spans are those of training labels; a settled one is not queued again."""
    with locked(project):
        project.reviews.filter(cause=Review.Cause.SUSPECT, decision=None).delete()
        picks = {span: _pick_at(project, span) or _pick_of_imported(project, span) for span in reasons}
        Review.objects.bulk_create(
            Review(project=project, pick=pick, cause=Review.Cause.SUSPECT, reason=reasons[span])
            for span, pick in picks.items()
            if pick and not pick.decision_id
        )
        project.picks.filter(origin=Pick.Origin.IMPORTED, reviews=None, decision=None).delete()


def _pick_at(project: Project, span: Span) -> Pick | None:
    """The pick that stands at this span, or that an answer or a decision has moved there."""
    document = corpus.stored(project).filter(key=span.document).values_list("id", flat=True).first()
    answered = Q(assignments__state=Assignment.State.ANSWERED)
    return Pick.objects.filter(
        Q(start=span.start, end=span.end)
        | Q(decision__start=span.start, decision__end=span.end)
        | answered & Q(assignments__answer__start=span.start, assignments__answer__end=span.end),
        document__pk=document or 0,
    ).first()


def _pick_of_imported(project: Project, span: Span) -> Pick | None:
    for document in corpus.stored(project).filter(key=span.document):
        for start, end, label, candidates, _ in document.mentions:
            if (start, end) == (span.start, span.end) and label is not None:
                given = [candidate[0] for candidate in candidates or ()]
                return project.picks.create(
                    document=document,
                    start=start,
                    end=end,
                    audit=False,
                    state=Pick.State.ANSWERED,
                    origin=Pick.Origin.IMPORTED,
                    passage=passage(document.text, start, end),
                    candidates=list(dict.fromkeys([*(label or ()), *given[:8]])),
                )
    return None
