"""Reading an upload for a project, and saying how it went. An import and its preview share this."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease
from annotator.kb import services as kb
from annotator.labeling.detection import taught_settings
from annotator.projects.models import Project
from modeling.candidates.detection import Detector
from modeling.errors import InputError
from modeling.formats import Fault, Reading, ReadOptions, load_documents, load_kb
from modeling.records import Document, Entity, labels_of, spans_of

SAMPLES = 5
SAMPLE_LENGTH = 100


def options_of(lease: Lease) -> ReadOptions:
    return ReadOptions.from_json(lease.job.arguments.get("options", {}))


def read_kb(lease: Lease, path: Path, options: ReadOptions) -> Reading[Entity]:
    lease.report("Checking the file", 0)
    return load_kb(path, name=lease.job.arguments["name"], options=options)


def read_documents(lease: Lease, path: Path, options: ReadOptions) -> Reading[Document]:
    project = lease.project
    if not kb.current(project):
        raise InputError(corpus.NO_KB)
    lease.report("Checking the file", 0)
    return load_documents(
        path,
        name=lease.job.arguments["name"],
        known=kb.all_ids(project),
        merged=kb.merged_ids(project),
        role=lease.job.arguments.get("role"),
        taken=set(corpus.stored(project).values_list("key", flat=True)),
        options=options,
    )


def detector(lease: Lease, documents: Sequence[Document]) -> Detector:
    """The new documents' own labels teach it too."""
    lease.report("Finding mentions", 0.05)
    project = lease.project
    return Detector(kb.all_entities(project), taught_settings(project, documents), project.device)


def faults_json(faults: Iterable[Fault]) -> list[dict[str, Any]]:
    return [asdict(fault) for fault in faults]


def _summary(reading: Reading[Any], samples: Iterable[str], notes: Iterable[str]) -> dict[str, Any]:
    return {
        "format": reading.format,
        "samples": list(islice(samples, SAMPLES)),
        "notes": list(notes),
        "faults": faults_json(reading.faults),
    }


def kb_summary(project: Project, reading: Reading[Entity], outcome: dict[str, int]) -> dict[str, Any]:
    notes = list(reading.notes)
    if current := kb.current(project):
        notes.append(f"It replaces a knowledge base of {current.size:,} entities.")
    if outcome["followed_labels"]:
        notes.append(f"Labels that follow a merged id to its entity: {outcome['followed_labels']:,}.")
    if outcome["withheld_labels"]:
        notes.append(f"Labels on removed entities, set aside for review: {outcome['withheld_labels']:,}.")
    samples = (f"{entity.name} ({entity.id})" for entity in reading.records)
    return {"entities": len(reading.records), **outcome, **_summary(reading, samples, notes)}


def documents_summary(reading: Reading[Document], documents: Sequence[Document]) -> dict[str, Any]:
    """`documents` are those of the reading, with mentions detected or not."""
    labels = labels_of(documents)
    tests = [document for document in documents if document.role == "test"]
    counts = {
        "Mentions whose label names several entities, all of which were kept": 0
        if any("several entities" in note for note in reading.notes)
        else sum(len(label.entities) > 1 for label in labels.values()),
        "Test mentions with no label, which will not be scored": len(spans_of(tests)) - len(labels_of(tests)),
        "Documents with no mention": sum(document.mentions == () for document in documents),
    }
    notes = [*reading.notes, *(f"{what}: {count:,}." for what, count in counts.items() if count)]
    samples = dict.fromkeys(surface[:SAMPLE_LENGTH] for d in documents for surface in d.surfaces)
    return {
        "documents": len(documents),
        "mentions": sum(len(document.mentions or ()) for document in documents),
        "labels": len(labels),
        **_summary(reading, samples, notes),
    }
