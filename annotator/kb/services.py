import shutil
from collections.abc import Iterable, Sequence
from typing import Any

from annotator.jobs.leases import Lease
from annotator.jobs.models import ABANDONED
from annotator.kb.models import Entity, KnowledgeBase
from annotator.kb.search import build_index, search_index
from annotator.projects.models import Project
from modeling import records


def current(project: Project) -> KnowledgeBase | None:
    return project.knowledgebase_set.filter(ready=True).first()


def write_draft(lease: Lease, entities: Sequence[records.Entity]) -> KnowledgeBase:
    with lease.writing():
        kb = KnowledgeBase.objects.create(
            project=lease.project, job=lease.job, attempt=lease.job.attempt, size=len(entities)
        )
    rows = (
        Entity(
            kb_id=kb.pk,
            key=e.id,
            record=[e.name, e.description, e.aliases, e.types, e.popularity, e.proposed],
        )
        for e in entities
    )
    lease.insert(rows, count=len(entities), step="Storing the entities")
    lease.report("Building the search index", 0.9)
    build_index(kb.index_folder, entities)
    return kb


def publish(kb: KnowledgeBase) -> None:
    KnowledgeBase.objects.filter(project=kb.project).update(ready=False)
    KnowledgeBase.objects.filter(pk=kb.pk).update(ready=True)


def discard_drafts() -> None:
    """Removes what failed imports have written, and knowledge bases that were replaced."""
    for kb in KnowledgeBase.objects.filter(ABANDONED):
        shutil.rmtree(kb.index_folder, ignore_errors=True)
        kb.delete()


def _rows(project: Project, **filters: Any) -> Iterable[tuple[str, list[Any]]]:
    entities = Entity.objects.filter(kb__project=project, kb__ready=True, **filters)
    return entities.order_by("id").values_list("key", "record")


def _entity(key: str, record: list[Any]) -> records.Entity:
    name, description, aliases, types, popularity, proposed = record
    return records.Entity(key, name, description, tuple(aliases), tuple(types), popularity, proposed)


def all_entities(project: Project) -> list[records.Entity]:
    return [_entity(*row) for row in _rows(project)]


def all_ids(project: Project) -> set[str]:
    return set(Entity.objects.filter(kb__project=project, kb__ready=True).values_list("key", flat=True))


def find(project: Project, ids: Sequence[str]) -> list[records.Entity]:
    """The entities that exist, in the order of `ids`."""
    found = dict(_rows(project, key__in=ids))
    return [_entity(key, found[key]) for key in ids if key in found]


def search(project: Project, text: str, limit: int = 20) -> list[records.Entity]:
    kb = current(project)
    return find(project, search_index(kb.index_folder, text, limit)) if kb else []
