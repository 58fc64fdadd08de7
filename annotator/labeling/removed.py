"""Labels on entities that a revised knowledge base has removed, and how an admin settles them."""

from collections.abc import Iterable, Sequence
from typing import Any

from annotator.corpus import services as corpus
from annotator.kb import services as kb
from annotator.kb.models import FormerEntity
from annotator.labeling import budget, picks, series
from annotator.labeling.labels import counted_answers
from annotator.projects.errors import Conflict
from annotator.projects.models import Project
from annotator.projects.services import locked
from modeling.errors import InputError
from modeling.records import Span

Fate = FormerEntity.Fate
PASSAGES_SHOWN = 3


def labels_naming(project: Project, entities: Iterable[FormerEntity]) -> dict[str, list[Span]]:
    """Where each is the label that holds. Those that only overruled labels name are left out."""
    imported = {entity.key: [Span(*span) for span in entity.imported] for entity in entities}
    if not imported:
        return {}
    answers = counted_answers(project, as_stored=True)
    merged = dict(project.proposals.exclude(merged_into="").values_list("key", "merged_into"))
    places = {key: [span for span in spans if span not in answers] for key, spans in imported.items()}
    for span, given in answers.items():
        for key in places.keys() & {merged.get(key, key) for key in given.label.entities}:
            places[key].append(Span(span.document, given.start, given.end))
    return {key: spans for key, spans in places.items() if spans}


def overruled_imports(project: Project, split: series.Split) -> set[Span]:
    """Where an uploaded label must not train, even if no answer holds.

    Audit may have taken the mention while its label was withheld, or a decision on it is withheld now.
    """
    return {*split.aside, *series.picked_spans(project, decision__isnull=False)}


def count_waiting(project: Project) -> int:
    return len(labels_naming(project, project.former_entities.filter(labelled=True, fate=Fate.REMOVED)))


def listed(project: Project) -> list[tuple[FormerEntity, list[Span]]]:
    """Those that wait come before those that an admin has settled, and the most labelled first."""
    entities = project.former_entities.filter(labelled=True).exclude(fate=Fate.MERGED).order_by("id")
    places = labels_naming(project, entities)
    found = [(entity, places[entity.key]) for entity in entities if entity.key in places]
    return sorted(found, key=lambda pair: (pair[0].fate != Fate.REMOVED, -len(pair[1])))


def describe(project: Project, page: Sequence[tuple[FormerEntity, list[Span]]]) -> list[dict[str, Any]]:
    shown = {span.document for _, spans in page for span in spans[:PASSAGES_SHOWN]}
    texts = dict(corpus.stored(project).filter(key__in=shown).values_list("key", "text"))
    successors = {e.id: e for e in kb.find(project, [entity.successor for entity, _ in page])}
    return [
        {
            "id": entity.pk,
            "entity": entity.key,
            "name": entity.name,
            "fate": entity.fate,
            "successor": successors.get(entity.successor),
            "labels": [span._asdict() for span in spans],
            "passages": [picks.passage(texts[key], start, end) for key, start, end in spans[:PASSAGES_SHOWN]],
        }
        for entity, spans in page
    ]


def settle(project: Project, entity: FormerEntity, successor: str | None) -> None:
    """All its labels come to name the successor, or with None to say "not in the knowledge base"."""
    with locked(project):
        # Every revision makes these rows anew.
        if not (current := project.former_entities.filter(pk=entity.pk).exclude(fate=Fate.MERGED).first()):
            raise Conflict("The knowledge base has been revised again. Reload the list.")
        if successor and (
            all(found.proposed for found in kb.find(project, [successor]))
            or project.former_entities.filter(key=successor).exists()
        ):
            raise InputError(f"The knowledge base has no entity with the id {successor!r}.")
        settled = (Fate.REPLACED, successor) if successor else (Fate.NIL, "")
        if (current.fate, current.successor) == settled:
            return
        current.fate, current.successor = settled
        current.save(update_fields=["fate", "successor"])
        if current.imported:
            # Uploaded labels decide how a series is split, and test labels are frozen in it.
            series.restart(project)
        budget.revise(project)
