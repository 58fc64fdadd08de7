from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, cast

from django.db.models import QuerySet, Sum

from annotator.corpus.models import Document, Upload
from annotator.jobs import services as jobs
from annotator.jobs.leases import Lease
from annotator.jobs.models import ABANDONED, Job, Kind
from annotator.kb import former, proposals
from annotator.kb import services as kb
from annotator.projects.models import Project
from modeling import records
from modeling.errors import InputError
from modeling.records import Candidate, Label, Mention, Role, Span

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


def start_import(project: Project, file: IO[bytes], *, name: str, **arguments: Any) -> Job:
    if not jobs.is_under_way(project, Kind.IMPORT_KB) and not kb.current(project):
        raise InputError(NO_KB)
    return jobs.enqueue_import(Kind.IMPORT_DOCUMENTS, project, file, name=name, **arguments)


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
    """With the ids of today's knowledge base. A label on a removed entity is left out until it is settled."""
    successors, removed = former.successors(project), former.removed(project)
    for_candidates = former.for_candidates(project)

    def followed(mention: Mention) -> Mention:
        if not for_candidates:
            return mention
        label = mention.label
        return replace(
            mention,
            label=proposals.resolved(label, successors)
            if label and removed.isdisjoint(label.entities)
            else None,
            candidates=mention.candidates and _followed_candidates(mention.candidates, for_candidates),
        )

    return [
        records.Document(
            id=row.key,
            text=row.text,
            mentions=tuple(followed(_mention_from_json(*mention)) for mention in row.mentions),
            role=cast(Role, row.role),
            extra=row.extra,
        )
        for row in stored(project).order_by("id").iterator(chunk_size=200)
    ]


def _followed_candidates(
    given: Iterable[Candidate], successors: Mapping[str, str]
) -> tuple[Candidate, ...] | None:
    """Merged candidates add up their priors. A mention that loses all of them has some retrieved."""
    priors: dict[str, float | None] = {}
    for candidate in given:
        if key := successors.get(candidate.id, candidate.id):
            stated = [prior for prior in (priors.get(key), candidate.prior) if prior is not None]
            priors[key] = sum(stated) if stated else None
    return tuple(Candidate(*pair) for pair in priors.items()) or None


def uses_of_other_ids(project: Project, ids: Container[str]) -> tuple[dict[str, list[Span]], set[str]]:
    """Beyond `ids`: where uploaded labels name each id, and the ids that given candidates name."""
    labels, offered = defaultdict(list), set[str]()
    for document, mentions in stored(project).values_list("key", "mentions").iterator(chunk_size=200):
        for start, end, label, candidates, _ in mentions:
            for key in label or ():
                if key not in ids:
                    labels[key].append(Span(document, start, end))
            offered.update(key for key, _ in candidates or () if key not in ids)
    return labels, offered


def counts(project: Project) -> dict[str, int]:
    totals = Upload.objects.filter(project=project, ready=True).aggregate(
        document_count=Sum("size", default=0),
        mention_count=Sum("mentions", default=0),
        imported_labels=Sum("pool_labels", default=0),
        test_mentions=Sum("test_labels", default=0),
    )
    return {"documents": totals.pop("document_count"), "mentions": totals.pop("mention_count"), **totals}
