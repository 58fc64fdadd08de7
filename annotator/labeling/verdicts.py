"""What is asked of an expert's answer and of an admin's decision alike."""

from annotator.kb import former
from annotator.kb import services as kb
from annotator.labeling import spans
from annotator.labeling.models import Pick, Verdict
from annotator.projects.models import Project
from modeling.errors import InputError


def complete(project: Project, pick: Pick, verdict: Verdict) -> None:
    """Fills in the span where it was left out, and refuses unknown entities and impossible spans."""
    verdict.start = pick.start if verdict.start is None else verdict.start
    verdict.end = pick.end if verdict.end is None else verdict.end
    if len(kb.find_uploaded(project, verdict.entities)) < len(verdict.entities):
        verdict.entities = former.followed(project, verdict.entities)
        known = {entity.id for entity in kb.find(project, verdict.entities)}
        if unknown := [key for key in verdict.entities if key not in known]:
            raise InputError(f"The knowledge base has no entity with the id {unknown[0]!r}.")
    if (verdict.start, verdict.end) != (pick.start, pick.end):
        spans.check(pick.document, verdict.start, verdict.end, moving=pick)


def repeats(new: Verdict, last: Verdict | None) -> bool:
    fields = ("kind", "entities", "start", "end", "note", "flagged")
    return bool(last) and all(getattr(new, name, None) == getattr(last, name, None) for name in fields)
