"""Exports of the labels and of the linker."""

from pathlib import Path

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import UNFINISHED, Kind
from annotator.kb.services import all_entities
from annotator.labeling import series
from annotator.labeling.labels import with_answers
from annotator.training import versions
from annotator.training.models import Version
from modeling.bundle import save_bundle
from modeling.errors import InputError
from modeling.features.embeddings import Embeddings
from modeling.formats import document_json, write_lines
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.records import labels_of


def _output(lease: Lease, name: str) -> tuple[str, Path]:
    """Each attempt writes a file of its own, which only a finished job points at."""
    relative = f"exports/{lease.job.pk}-{lease.job.attempt}/{name}"
    path = lease.job.path(relative)
    path.parent.mkdir(parents=True, exist_ok=True)
    return relative, path


def export_labels(lease: Lease) -> None:
    lease.report("Writing the documents", 0.1)
    documents = list(with_answers(lease.project, corpus.all_documents(lease.project)))
    output, path = _output(lease, "labels.jsonl")
    with path.open("w", encoding="utf-8", newline="\n") as stream:
        write_lines(map(document_json, documents), stream)
    lease.finish(output=output, documents=len(documents), labels=len(labels_of(documents)))


def export_linker(lease: Lease) -> None:
    project = lease.project
    with lease.writing():
        version = _up_to_date_version(lease)
    if version is None:
        raise Postponed(0.5)

    lease.report("Writing the linker", 0.1)
    settings = project.modeling_settings
    kb = KnowledgeBase(all_entities(project), settings.language)
    linker = Linker.from_bytes(version.path.read_bytes(), kb)
    output, path = _output(lease, "linker.zip")
    embeddings = Embeddings(settings.encoder_name, settings.device)
    include_encoder = lease.job.arguments["include_encoder"]
    save_bundle(path, linker, embeddings, include_encoder=include_encoder, progress=lease.report)
    with lease.writing():
        if project.series != version.series.number:
            raise Postponed
        lease.finish(output=output, version=version.number, labels=version.labels)


def _up_to_date_version(lease: Lease) -> Version | None:
    """A version that holds every answer given before the export was asked for, or None while one is made."""
    project = lease.project
    version = versions.latest(project)
    if version and version.revision is not None and version.revision >= lease.job.arguments["revision"]:
        return version
    if not corpus.stored(project).exists():
        raise InputError("There is no linker to export until the project has documents.")

    current = series.current(project)
    kind = Kind.SELECT if current is None else Kind.TRAIN if current.encoded else Kind.ENCODE
    needed = jobs.latest(project, kind)
    since = lease.job.started_at
    if needed and needed.retryable and needed.finished_at and since and needed.finished_at > since:
        raise InputError(f"The linker could not be trained. {needed.error or 'The work was cancelled.'}")
    if not needed or needed.state not in UNFINISHED:
        jobs.enqueue(kind, project)
    lease.report(f"Waiting for the job “{kind.label}”", 0)
    return None
