from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet

from annotator import storage
from annotator.jobs.leases import Lease
from annotator.jobs.models import ABANDONED
from annotator.kb import former, indexes, proposals
from annotator.kb.models import Entity, KnowledgeBase, Proposal, entity_of, record_of
from annotator.kb.search import search_index
from annotator.prepared import Prepared
from annotator.projects.models import Project
from modeling import records
from modeling.errors import InputError

PARTLY_MATCHING_PROPOSALS = 3


def current(project: Project) -> KnowledgeBase | None:
    return project.knowledgebase_set.filter(ready=True).defer("proposed", "merged").first()


def write_draft(lease: Lease, entities: Sequence[records.Entity], merged: Mapping[str, str]) -> KnowledgeBase:
    proposed = {entity.id: record_of(entity) for entity in entities if entity.proposed}
    entities = [entity for entity in entities if not entity.proposed]
    if not entities:
        raise InputError('Every entity in the file is marked "proposed". At least one must not be.')
    with lease.writing():
        kb = KnowledgeBase.objects.create(
            project=lease.project,
            job=lease.job,
            attempt=lease.job.attempt,
            size=len(entities),
            proposed=proposed,
            merged=merged,
        )
    rows = (Entity(kb_id=kb.pk, key=entity.id, record=record_of(entity)) for entity in entities)
    lease.insert(rows, count=len(entities), step="Storing the entities")
    lease.report("Building the search index", 0.9)
    indexes.store(kb, entities)
    return kb


def publish(kb: KnowledgeBase) -> None:
    KnowledgeBase.objects.filter(project=kb.project).update(ready=False)
    KnowledgeBase.objects.filter(pk=kb.pk).update(ready=True)
    made = (Proposal(project=kb.project, key=key, record=record) for key, record in kb.proposed.items())
    Proposal.objects.bulk_create(made, ignore_conflicts=True)
    # The uploaded entity takes the place of a proposal with its id.
    kb.project.proposals.filter(Exists(kb.entities.filter(key=OuterRef("key")))).delete()


def discard_drafts() -> None:
    """Removes what failed imports have written, and knowledge bases that were replaced."""
    for kb in KnowledgeBase.objects.filter(ABANDONED):
        storage.delete(kb.index)
        kb.delete()


def _rows(project: Project) -> Iterable[tuple[str, list[Any]]]:
    entities = Entity.objects.filter(kb__project=project, kb__ready=True)
    return entities.order_by("id").values_list("key", "record")


def all_entities(project: Project) -> list[records.Entity]:
    """The uploaded entities, and then the accepted proposals."""
    return [entity_of(*row) for row in _rows(project)] + proposals.accepted(project)


def with_proposed(project: Project) -> list[records.Entity]:
    """Every entity that an exported label can name."""
    pending = project.proposals.filter(state=Proposal.State.PENDING).order_by("id")
    return all_entities(project) + [proposal.entity for proposal in pending]


def all_ids(project: Project) -> set[str]:
    uploaded = Entity.objects.filter(kb__project=project, kb__ready=True)
    return {*uploaded.values_list("key", flat=True), *project.proposals.values_list("key", flat=True)}


def merged_ids(project: Project) -> dict[str, str]:
    """The entity for each former id that a new file of documents may still use."""
    settled = project.former_entities.exclude(successor="").values_list("key", "successor")
    return dict(settled) | project.knowledgebase_set.values_list("merged", flat=True).get(ready=True)


@Prepared
def _with_ids(project: int, ids: list[str]) -> QuerySet[Entity]:
    return Entity.objects.filter(kb__project=project, kb__ready=True, key__in=ids)


def find_uploaded(project: Project, ids: Iterable[str]) -> dict[str, records.Entity]:
    """Those of the ids that the uploaded knowledge base has."""
    return {row.key: entity_of(row.key, row.record) for row in _with_ids(project.pk, list(ids))}


def find(project: Project, ids: Sequence[str]) -> list[records.Entity]:
    """The entities that exist, proposed and former ones included, in the order of `ids`."""
    found = find_uploaded(project, ids)
    if missing := set(ids) - found.keys():
        found |= {proposal.key: proposal.entity for proposal in project.proposals.filter(key__in=missing)}
        found |= {entity.id: entity for entity in former.find(project, missing)}
    return [found[key] for key in ids if key in found]


def search(project: Project, text: str, limit: int = 20, user: User | None = None) -> list[records.Entity]:
    """`user` also finds the entities that they have proposed."""
    kb = current(project)
    uploaded = find(project, search_index(indexes.local_copy(kb), text, limit)) if kb else []
    named, holding = proposals.search(project, text, user)
    holding = holding[:PARTLY_MATCHING_PROPOSALS]
    return (named + uploaded)[: limit - len(holding)] + holding
