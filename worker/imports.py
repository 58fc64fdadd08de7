"""Imports. A file is checked whole, written in batches, and then made visible in one step."""

from collections.abc import Sequence, Set
from itertools import islice
from typing import Any

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease
from annotator.kb import services as kb
from annotator.labeling import labels, series
from modeling.candidates.detection import Detector
from modeling.errors import InputError
from modeling.formats import read_documents, read_kb
from modeling.records import Document, labels_of, spans_of

SAMPLES = 5


def import_kb(lease: Lease) -> None:
    project, name = lease.project, lease.job.arguments["name"]
    lease.report("Checking the file", 0)
    entities = read_kb(lease.job.path(lease.job.upload), name=name)
    ids = {entity.id for entity in entities}
    _check_nothing_is_lost(corpus.entity_ids_in_use(project) - ids, name)

    draft = kb.write_draft(lease, entities)
    with lease.writing():
        _check_nothing_is_lost(labels.entity_ids_in_use(project) - ids, name)
        notes = ["It replaces the earlier knowledge base."] if kb.current(project) else []
        kb.publish(draft)
        series.restart(project)
        samples = [f"{entity.name} ({entity.id})" for entity in entities[:SAMPLES]]
        lease.finish(file=name, entities=len(entities), samples=samples, notes=notes)


def _check_nothing_is_lost(missing: Set[str], name: str) -> None:
    if missing:
        listed = ", ".join(map(repr, sorted(missing)[:SAMPLES]))
        raise InputError(
            f"{name} lacks {len(missing)} of the ids that this project's labels or candidates use, "
            f"such as {listed}. Add them and upload it again."
        )


def import_documents(lease: Lease) -> None:
    project, name = lease.project, lease.job.arguments["name"]
    if not kb.current(project):
        raise InputError(corpus.NO_KB)
    lease.report("Checking the file", 0)
    documents = read_documents(
        lease.job.path(lease.job.upload),
        name=name,
        known=kb.all_ids(project),
        role=lease.job.arguments["role"],
        taken=set(corpus.stored(project).values_list("key", flat=True)),
    )
    given = len(spans_of(documents))
    if any(document.mentions is None for document in documents):
        lease.report("Finding mentions", 0.1)
        documents = Detector(kb.all_entities(project)).complete(documents)

    draft = corpus.write_draft(lease, documents)
    mentions = (d.text[start:end][:100] for d in documents for _, start, end in d.spans)
    result: dict[str, Any] = {
        "documents": draft.size,
        "mentions": draft.mentions,
        "labels": draft.pool_labels + draft.test_labels,
        "detected": draft.mentions - given,
        "samples": list(islice(mentions, SAMPLES)),
        "notes": _notes(documents),
    }
    with lease.writing():
        corpus.publish(draft)
        series.restart(project)
        lease.finish(file=name, **result)


def _notes(documents: Sequence[Document]) -> list[str]:
    tests = [document for document in documents if document.role == "test"]
    counts = {
        "Mentions whose label names several entities, all of which were kept": sum(
            len(label.entities) > 1 for label in labels_of(documents).values()
        ),
        "Test mentions with no label, which will not be scored": len(spans_of(tests)) - len(labels_of(tests)),
        "Documents with no mention": sum(not document.mentions for document in documents),
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]
