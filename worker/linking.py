"""Linking all of a project's mentions, with people's labels ahead of the linker's predictions.

Many mentions are split into parts, whose predictions the job then puts together with the labels.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from itertools import accumulate, chain, groupby, islice
from tempfile import TemporaryFile
from typing import IO, Any, cast

from django.conf import settings

from annotator import storage
from annotator.corpus import services as corpus
from annotator.jobs import parts
from annotator.jobs.leases import PARTS_SHARE, Lease
from annotator.jobs.models import Job, Kind
from annotator.kb import services as kb
from annotator.labeling.labels import counted_answers, with_answers
from annotator.projects.models import Project
from annotator.training import exports
from annotator.training.models import Version
from modeling.corpus import Corpus
from modeling.formats import document_json, write_lines
from modeling.records import Document, Label, Mention, Prediction, RankedEntity, Span, labels_of, spans_of
from worker.awaiting import wanted_version
from worker.background import borrowed_workspace, in_slices
from worker.outputs import store_output, store_table
from worker.workspace import Workspace

# A second or so for the live model, which is how long another export or an import may have to wait.
MENTIONS_PER_STEP = 300
CANDIDATES_KEPT = 5
BY_LINKER = "linker"

# By document, a prediction for each of the mentions that it was uploaded with.
Predicted = dict[str, list[Prediction]]


@dataclass(frozen=True)
class Step:
    """Only the last step has the job's result, or else the inputs and the arguments of its parts."""

    doing: str
    share: float
    result: dict[str, Any] = field(default_factory=dict)
    split: Sequence[bytes] = ()


def link_all(lease: Lease) -> None:
    done = parts.finished(lease)
    version = _version_of(done[0]) if done else wanted_version(lease, to_link=True)
    _work(lease, lambda workspace: _steps(lease, workspace, version, done))


def link_part(lease: Lease) -> None:
    parts.check_current(lease)
    _work(lease, lambda workspace: _part_steps(lease.job, workspace))


def _version_of(part: Job) -> Version:
    assert part.project
    return exports.numbered(part.project, part.arguments["version"], to_link=True)


def _work(lease: Lease, steps: Callable[[Workspace], Iterator[Step]]) -> None:
    with borrowed_workspace(lease) as workspace:
        for step in in_slices(lease, lambda: steps(workspace)):
            lease.report(step.doing, step.share)
            if step.split:
                parts.split(lease, Kind.LINK_PART, step.split, **step.result)
            if step.result:
                lease.finish(**step.result)
                break


def _part_steps(part: Job, workspace: Workspace) -> Iterator[Step]:
    version, rows = _version_of(part), {}
    documents = [workspace.by_id[key] for key in json.loads(storage.read(part.upload))]
    for batch in _groups(documents, MENTIONS_PER_STEP):
        for key, predictions in _predict(workspace, version, batch).items():
            rows[key] = [astuple(prediction) for prediction in predictions]
        yield Step("Linking", len(rows) / len(documents))
    yield Step("Linking", 1, {"output": store_output(part, "part.json", json.dumps(rows).encode())})


def _read_parts(done: Sequence[Job]) -> Iterator[tuple[str, list[Prediction]]]:
    """In the order of the documents. What a damaged file held is left to be predicted again."""
    for part in done:
        with suppress(storage.Damaged):
            for key, rows in json.loads(storage.read(part.output)).items():
                yield key, [_prediction(*row) for row in rows]


def _prediction(entity: str | None, confidence: float, ranked: list[list[Any]]) -> Prediction:
    return Prediction(entity, confidence, tuple(RankedEntity(*candidate) for candidate in ranked))


def _steps(lease: Lease, workspace: Workspace, version: Version, done: Sequence[Job]) -> Iterator[Step]:
    project, format = lease.project, lease.job.arguments["format"]
    start, title = PARTS_SHARE if done else 0, f"links.{format}"
    yield Step("Reading the project", start)
    uploaded = corpus.all_documents(project)
    documents = list(with_answers(project, uploaded))
    if not done and len(groups := _groups(list(filter(_is_open, documents)), settings.PART_MENTIONS)) > 1:
        inputs = [json.dumps([document.id for document in group]).encode() for group in groups]
        yield Step("Linking", 0, {"version": version.number}, split=inputs)
    sources = _sources(project, uploaded, documents)
    names = {entity.id: entity.name for entity in kb.with_proposed(project)}
    counts, rows, linked = Counter(sources.values()), [], 0
    total = sum(len(document.mentions or ()) for document in documents)

    # A file with no name, of which nothing is left to find if these steps are never taken up again.
    with TemporaryFile("w+", encoding="utf-8", newline="\n", dir=settings.DATA_DIR) as stream:
        for batch, predicted in _predicted(workspace, version, documents, _read_parts(done)):
            for document in batch:
                links = [
                    _certain(mention.label, names) if mention.label is not None else predicted[span]
                    for mention, span in zip(document.mentions or (), document.spans, strict=True)
                ]
                origins = [sources.get(span, BY_LINKER) for span in document.spans]
                if format == "jsonl":
                    write_lines([_as_json(document, links, origins)], stream)
                else:
                    rows.append(_as_rows(document, links, origins))
                linked += len(links)
            yield Step("Linking", start + (0.95 - start) * linked / max(total, 1))
        yield Step("Writing the file", 0.95)
        stream.flush()
        job = lease.job
        output = (
            store_output(job, title, cast(IO[bytes], stream.buffer))
            if format == "jsonl"
            else store_table(job, title, rows, names)
        )
    counts[BY_LINKER] = total - counts.total()
    facts = {
        "version": version.number,
        "model": version.model,
        "documents": len(documents),
        "mentions": total,
    }
    yield Step("Linking", 1, {"output": output, **facts, "sources": dict(counts)})


def _sources(project: Project, uploaded: Sequence[Document], answered: Sequence[Document]) -> dict[Span, str]:
    """Who gave each label of `answered`."""
    sources = dict.fromkeys(labels_of(uploaded), "uploaded")
    for source, filters in (("expert", {}), ("admin", {"pick__decision__isnull": False})):
        for span, given in counted_answers(project, keep_pending=True, **filters).items():
            sources[Span(span.document, given.start, given.end)] = source
    return {span: sources.get(span, "expert") for span in labels_of(answered)}


def _is_open(document: Document) -> bool:
    return any(mention.label is None for mention in document.mentions or ())


def _groups(documents: Sequence[Document], mentions: int) -> list[list[Document]]:
    """Runs of whole documents, with about so many mentions each."""
    before = accumulate((len(document.mentions or ()) for document in documents), initial=0)
    runs = groupby(zip(before, documents, strict=False), lambda pair: pair[0] // mentions)
    return [[document for _, document in run] for _, run in runs]


def _predict(workspace: Workspace, version: Version, uploaded: Sequence[Document]) -> Predicted:
    """The documents are read as they were uploaded: that is how their embeddings are cached."""
    if not uploaded:
        return {}
    mentions = Corpus(workspace.kb, uploaded, None, featurizer=workspace.corpus(encoded=True).featurizer)
    predictions = workspace.linker(version).predict(mentions, spans_of(uploaded))
    kept = (replace(found, candidates=found.candidates[:CANDIDATES_KEPT]) for found in predictions)
    return {document.id: list(islice(kept, len(document.spans))) for document in uploaded}


def _predicted(
    workspace: Workspace,
    version: Version,
    documents: Sequence[Document],
    by_parts: Iterator[tuple[str, list[Prediction]]],
) -> Iterator[tuple[list[Document], dict[Span, Prediction]]]:
    """A few documents at a time. Those that no part took, as after an undo, are predicted here."""
    ahead = next(by_parts, None)
    for batch in _groups(documents, MENTIONS_PER_STEP):
        found: Predicted = {}
        for document in batch:
            if ahead and ahead[0] == document.id:
                found[document.id], ahead = ahead[1], next(by_parts, None)
        left = [workspace.by_id[d.id] for d in batch if _is_open(d) and d.id not in found]
        found |= _predict(workspace, version, left)
        pairs = (zip(workspace.by_id[key].spans, found[key], strict=True) for key in found)
        yield batch, dict(chain.from_iterable(pairs))


def _certain(label: Label, names: Mapping[str, str]) -> Prediction:
    named = tuple(RankedEntity(key, names.get(key, key), 1.0) for key in label.entities)
    return Prediction(named[0].id if named else None, 1.0, named)


def _as_json(document: Document, links: Sequence[Prediction], sources: Sequence[str]) -> dict[str, Any]:
    record = document_json(document, links)
    for mention, source in zip(record["mentions"], sources, strict=True):
        mention["prediction"]["source"] = source
    return record


def _as_rows(document: Document, links: Sequence[Prediction], sources: Sequence[str]) -> Document:
    """For a table, whose one `entity` column holds labels and predictions alike."""
    mentions = (
        Mention(
            mention.start,
            mention.end,
            mention.label or Label((link.entity,) if link.entity is not None else ()),
            extra={"source": source, "confidence": f"{link.confidence:.3f}"},
        )
        for mention, link, source in zip(document.mentions or (), links, sources, strict=True)
    )
    return Document(document.id, document.text, tuple(mentions), document.role)
