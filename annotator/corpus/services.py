from collections.abc import Sequence
from typing import IO, Any, cast

from django.db.models import QuerySet, Sum

from annotator.corpus.models import Document, Upload
from annotator.jobs import services as jobs
from annotator.jobs.leases import Lease
from annotator.jobs.models import ABANDONED, Job, Kind
from annotator.kb import services as kb
from annotator.projects.models import Project
from modeling import records
from modeling.errors import InputError
from modeling.records import Candidate, Label, Mention, Role

NO_KB = "This project has no knowledge base yet. Upload it first, and then the documents."


def label_to_json(label: Label | None) -> list[str] | bool | None:
    """The entities' ids, False for "not a mention", and None for no label."""
    return None if label is None else False if label.rejected else list(label.entities)


def label_from_json(value: Any) -> Label | None:
    return None if value is None else records.NOT_A_MENTION if value is False else Label(tuple(value))


def _mention_to_json(mention: Mention) -> list[Any]:
    candidates = None if mention.candidates is None else [(c.id, c.prior) for c in mention.candidates]
    return [mention.start, mention.end, label_to_json(mention.label), candidates, dict(mention.extra)]


def _mention_from_json(start: int, end: int, label: Any, candidates: Any, extra: dict[str, Any]) -> Mention:
    given = None if candidates is None else tuple(Candidate(*candidate) for candidate in candidates)
    return Mention(start, end, label_from_json(label), given, extra)


def start_import(project: Project, file: IO[bytes], *, name: str, role: Role | None = None) -> Job:
    if not jobs.is_under_way(project, Kind.IMPORT_KB) and not kb.current(project):
        raise InputError(NO_KB)
    return jobs.enqueue_import(Kind.IMPORT_DOCUMENTS, project, file, name=name, role=role)


def write_draft(lease: Lease, documents: Sequence[records.Document]) -> Upload:
    with lease.writing():
        upload = Upload.objects.create(
            project=lease.project,
            job=lease.job,
            attempt=lease.job.attempt,
            size=len(documents),
            mentions=sum(len(document.mentions or ()) for document in documents),
            pool_labels=len(records.labels_of(d for d in documents if d.role == "pool")),
            test_labels=len(records.labels_of(d for d in documents if d.role != "pool")),
        )
    rows = (
        Document(
            upload=upload,
            key=document.id,
            role=document.role,
            length=len(document.text),
            text=document.text,
            mentions=[_mention_to_json(mention) for mention in document.mentions or ()],
            extra=dict(document.extra),
        )
        for document in documents
    )
    lease.insert(rows, count=len(documents), step="Storing the documents")
    return upload


def publish(upload: Upload) -> None:
    Upload.objects.filter(pk=upload.pk).update(ready=True)


def discard_drafts() -> None:
    Upload.objects.filter(ABANDONED).delete()


def stored(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(upload__project=project, upload__ready=True)


def all_documents(project: Project) -> list[records.Document]:
    return [
        records.Document(
            id=row.key,
            text=row.text,
            mentions=tuple(_mention_from_json(*mention) for mention in row.mentions),
            role=cast(Role, row.role),
            extra=row.extra,
        )
        for row in stored(project).order_by("id").iterator(chunk_size=200)
    ]


def entity_ids_in_use(project: Project) -> set[str]:
    """The ids that imported labels and given candidates name."""
    used: set[str] = set()
    for mentions in stored(project).values_list("mentions", flat=True).iterator(chunk_size=200):
        for _, _, label, candidates, _ in mentions:
            used.update(label or (), (candidate[0] for candidate in candidates or ()))
    return used


def counts(project: Project) -> dict[str, int]:
    totals = Upload.objects.filter(project=project, ready=True).aggregate(
        document_count=Sum("size", default=0),
        mention_count=Sum("mentions", default=0),
        imported_labels=Sum("pool_labels", default=0),
        test_mentions=Sum("test_labels", default=0),
    )
    return {"documents": totals.pop("document_count"), "mentions": totals.pop("mention_count"), **totals}
