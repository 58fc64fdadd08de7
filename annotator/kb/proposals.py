"""Entities that experts propose, and what each comes to stand for."""

import secrets
from collections.abc import Mapping

from django.contrib.auth.models import User
from django.db.models import Q
from rapidfuzz import fuzz

from annotator.kb import former
from annotator.kb.models import Proposal, record_of
from annotator.projects.models import Project
from modeling.records import Entity, Label
from modeling.text import fold

State = Proposal.State
Replacements = Mapping[str, tuple[str, ...]]

# Of 100. One typo in a five-letter name scores 80.
SIMILAR = 80


def propose(project: Project, proposer: User, *, name: str, description: str = "") -> Proposal:
    """Proposing the same again gives the same entity."""
    key = f"proposed-{secrets.token_hex(4)}"
    record = record_of(Entity(key, name, description))
    own = project.proposals.filter(proposer=proposer, state=State.PENDING)
    return own.filter(record=record).first() or project.proposals.create(
        key=key, record=record, proposer=proposer
    )


def accepted(project: Project) -> list[Entity]:
    return [p.entity for p in project.proposals.filter(state=State.ACCEPTED).order_by("id")]


def replacements(project: Project, *, keep_pending: bool = False) -> Replacements:
    """What stands in a label for each former id and unaccepted proposal: an entity, or nothing."""
    kept = [State.ACCEPTED, State.PENDING] if keep_pending else [State.ACCEPTED]
    rows = project.proposals.exclude(state__in=kept).values_list("key", "merged_into")
    successors = former.successors(project)
    return successors | {key: successors.get(target, (target,)) if target else () for key, target in rows}


def resolved(label: Label, replaced: Replacements) -> Label:
    entities = (entity for key in label.entities for entity in replaced.get(key, (key,)))
    return Label(tuple(dict.fromkeys(entities)), label.rejected)


def search(project: Project, text: str, user: User | None) -> tuple[list[Entity], list[Entity]]:
    """Those named like the text, and those that hold it. A pending one is found by its proposer alone."""
    query = fold(text)
    visible = project.proposals.filter(Q(state=State.ACCEPTED) | Q(state=State.PENDING, proposer=user))
    named, holding = [], []
    for entity in (proposal.entity for proposal in visible.order_by("id")) if query else ():
        names = [fold(name) for name in (entity.name, *entity.aliases)]
        if text.strip() == entity.id or any(fuzz.ratio(query, name) >= SIMILAR for name in names):
            named.append(entity)
        elif f" {query}" in " ".join(["", *names, fold(entity.description)]):
            holding.append(entity)
    return named, holding
