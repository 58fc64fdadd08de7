"""Imports. A file is checked whole, written in batches, and then made visible in one step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from annotator.corpus import services as corpus
from annotator.corpus import staging
from annotator.jobs.leases import Lease
from annotator.kb import services as kb
from annotator.labeling import series
from annotator.labeling.revision import Revision
from modeling.formats import FaultyFileError
from modeling.records import spans_of
from worker import reading


def import_kb(lease: Lease) -> None:
    with _keeping_faults(lease):
        read = reading.read_kb(lease, lease.fetch(lease.job.upload), reading.options_of(lease))
    revision = Revision(lease.project, read.records, read.merged)
    draft = kb.write_draft(lease, read.records, read.merged)
    with lease.writing():
        summary = reading.kb_summary(lease.project, read, revision.outcome())
        revision.apply()
        kb.publish(draft)
        _finish(lease, summary)


def import_documents(lease: Lease) -> None:
    with _keeping_faults(lease):
        read = reading.read_documents(lease, lease.fetch(lease.job.upload), reading.options_of(lease))
    documents = read.records
    if any(document.mentions is None for document in documents):
        detector = reading.detector(lease, documents)
        documents = detector.complete(documents, lambda step, share: lease.report(step, 0.05 + 0.15 * share))

    draft = corpus.write_draft(lease, documents)
    detected = draft.mentions - len(spans_of(read.records))
    summary = reading.documents_summary(read, documents) | {"detected": detected}
    with lease.writing():
        corpus.publish(draft)
        _finish(lease, summary)


@contextmanager
def _keeping_faults(lease: Lease) -> Iterator[None]:
    try:
        yield
    except FaultyFileError as error:
        lease.keep(faults=reading.faults_json(error.faults))
        raise


def _finish(lease: Lease, summary: dict[str, Any]) -> None:
    if corpus.stored(lease.project).exists():
        series.restart(lease.project)
    if staged := lease.job.arguments.get("upload_id"):
        staging.discard(lease.project, staged)
    lease.finish(file=lease.job.arguments["name"], **summary)
