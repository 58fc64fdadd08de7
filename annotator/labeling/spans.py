"""Spans that people choose: corrected ones, and mentions that were missed."""

from django.db.models import Q

from annotator.corpus.models import Document
from annotator.labeling.models import Assignment, Pick
from modeling.errors import InputError
from modeling.formats.limits import MAX_MENTION_LENGTH


def standing_at(start: int, end: int) -> Q:
    """Picks that have this span, or that an answer or a decision has moved to it."""
    answered = Q(
        assignments__state=Assignment.State.ANSWERED,
        assignments__answer__start=start,
        assignments__answer__end=end,
    )
    return Q(start=start, end=end) | Q(decision__start=start, decision__end=end) | answered


def check(document: Document, start: int, end: int, moving: Pick | None = None) -> None:
    """Refuses a span that an export could not hold. `moving` is the pick whose span is being corrected."""
    if not start < end <= document.length:
        raise InputError(f"{start}-{end} is not a span of this document's {document.length} characters.")
    if end - start > MAX_MENTION_LENGTH:
        raise InputError(f"A mention can be at most {MAX_MENTION_LENGTH:,} characters long.")
    if document.text[start:end].isspace():
        raise InputError("A mention cannot be white space alone.")
    others = document.pick_set.filter(standing_at(start, end)).exclude(pk=moving.pk if moving else 0)
    if any(mention[:2] == [start, end] for mention in document.mentions) or others.exists():
        advice = ' Answer "not a mention" for this one.' if moving else ""
        raise InputError(f"“{document.text[start:end]}” is already another mention.{advice}")
