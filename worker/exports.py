"""Exports of the labels and of the linker."""

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease, Postponed
from annotator.kb import proposals
from annotator.kb import services as kb
from annotator.labeling.detection import taught_settings
from annotator.labeling.labels import with_answers
from annotator.training import exports, versions
from annotator.training.models import Version
from modeling.bundle import save_bundle
from modeling.errors import InputError
from modeling.formats import document_json, write_lines
from modeling.kb import KnowledgeBase
from modeling.linker import Linker
from modeling.linker_file import stored_settings
from modeling.records import labels_of
from worker.awaiting import wanted_version
from worker.outputs import store_output, store_table
from worker.shards import embeddings_of
from worker.workspace import without_candidates


def export_labels(lease: Lease) -> None:
    project, format = lease.project, lease.job.arguments["format"]
    lease.report("Writing the documents", 0.1)
    # A rejected or merged proposal is in no exported knowledge base, so no candidate may name it.
    gone = proposals.replacements(project, keep_pending=True)
    documents = [without_candidates(d, gone) for d in with_answers(project, corpus.all_documents(project))]
    title = f"labels.{format}"
    if format == "jsonl":
        with (lease.scratch / title).open("w", encoding="utf-8", newline="\n") as stream:
            write_lines(map(document_json, documents), stream)
        output = store_output(lease.job, title, lease.scratch / title)
    else:
        output = store_table(lease.job, title, documents, {e.id: e.name for e in kb.with_proposed(project)})
    lease.finish(output=output, documents=len(documents), labels=len(labels_of(documents)))


def export_linker(lease: Lease) -> None:
    project, version = lease.project, wanted_version(lease)
    series = project.series
    lease.report("Writing the linker", 0.1)
    linker = _with_todays_kb(version)
    notes = []
    if version.series.number != series:
        notes.append(
            "This version is from before the project’s data or settings last changed. "
            "Its bundle holds today’s knowledge base, with which it was not scored."
        )
    path = lease.scratch / (f"{version.model}-linker.zip" if linker.settings.fine_tuned else "linker.zip")
    save_bundle(
        path,
        linker,
        embeddings_of(project, linker.settings.encoder_name),
        include_encoder=lease.job.arguments["include_encoder"],
        detection=taught_settings(project),
        name=project.name,
        accuracy=exports.card_accuracy(version),
        threshold=exports.card_threshold(version),
        progress=lease.report,
    )
    output = store_output(lease.job, path.name, path)
    with lease.writing():
        if project.series != series:
            raise Postponed
        facts = {"version": version.number, "model": version.model, "labels": version.labels}
        lease.finish(output=output, **facts, notes=notes)


def _with_todays_kb(version: Version) -> Linker:
    """A replaced knowledge base is not kept, but a version names entities by id and so fits a later one."""
    data = versions.read_linker(version)
    today = KnowledgeBase(kb.all_entities(version.project), stored_settings(data).language)
    try:
        return Linker.from_bytes(data, today)
    except InputError as error:
        raise InputError(
            f"Version {version.number} learnt from an earlier knowledge base. {error} Export a newer version."
        ) from error
