"""Ids that a revised knowledge base has merged or removed, and what each now stands for."""

from collections.abc import Collection, Sequence

from annotator.kb.models import FormerEntity
from annotator.projects.models import Project
from modeling.errors import InputError
from modeling.records import Entity

Fate = FormerEntity.Fate


def successors(project: Project) -> dict[str, tuple[str, ...]]:
    """What stands in a label for each former id whose fate is settled: an entity, or nothing."""
    rows = project.former_entities.filter(labelled=True).exclude(fate=Fate.REMOVED)
    return {key: (successor,) if successor else () for key, successor in rows.values_list("key", "successor")}


def removed(project: Project) -> set[str]:
    """A label that names one of these is withheld until an admin settles it."""
    keys = project.former_entities.filter(labelled=True, fate=Fate.REMOVED).values_list("key", flat=True)
    return {*keys, *project.proposals.filter(merged_into__in=keys).values_list("key", flat=True)}


def for_candidates(project: Project) -> dict[str, str]:
    """Every former id with the entity that it was merged into, or a blank."""
    rows = project.former_entities.values_list("key", "fate", "successor")
    return {key: successor if fate == Fate.MERGED else "" for key, fate, successor in rows}


def find(project: Project, ids: Collection[str]) -> list[Entity]:
    """Enough of each former entity for an old answer to be read."""
    return [
        Entity(
            row.key,
            row.name,
            f"Now {row.successor}." if row.successor else "No longer in the knowledge base.",
        )
        for row in project.former_entities.filter(labelled=True, key__in=ids).defer("imported")
    ]


def followed(project: Project, ids: Sequence[str]) -> list[str]:
    """The ids for a new answer, which may have been given on a screen older than the knowledge base."""
    found = dict(project.former_entities.filter(key__in=ids).values_list("key", "successor"))
    if gone := [key for key, successor in found.items() if not successor]:
        raise InputError(f"The entity {gone[0]!r} has been removed from the knowledge base. Choose again.")
    return list(dict.fromkeys(found.get(key, key) for key in ids))
