"""Linking all of a project's mentions, with people's labels ahead of the linker's predictions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any

from annotator.corpus import services as corpus
from annotator.jobs.leases import Lease
from annotator.kb import services as kb
from annotator.labeling.labels import counted_answers, with_answers
from annotator.projects.models import Project
from annotator.training.models import Version
from modeling.corpus import Corpus
from modeling.formats import document_json, write_lines
from modeling.records import Document, Label, Mention, Prediction, RankedEntity, Span, labels_of, spans_of
from worker.awaiting import wanted_version
from worker.background import borrowed_workspace, in_slices
from worker.outputs import output_file, write_table
from worker.workspace import Workspace

# A second or so for the live model, which is how long another export or an import may have to wait.
MENTIONS_PER_STEP = 300
CANDIDATES_KEPT = 5
BY_LINKER = "linker"


@dataclass(frozen=True)
class Step:
    """Only the last step has the job's result."""

    doing: str
    share: float
    result: dict[str, Any] | None = None


def link_all(lease: Lease) -> None:
    version = wanted_version(lease, to_link=True)
    with borrowed_workspace(lease) as workspace:
        for step in in_slices(lease, lambda: _steps(lease, workspace, version)):
            lease.report(step.doing, step.share)
            if step.result:
                lease.finish(**step.result)
                break


def _steps(lease: Lease, workspace: Workspace, version: Version) -> Iterator[Step]:
    project, format = lease.project, lease.job.arguments["format"]
    yield Step("Reading the project", 0)
    uploaded = corpus.all_documents(project)
    documents = list(with_answers(project, uploaded))
    sources = _sources(project, uploaded, documents)
    names = {entity.id: entity.name for entity in kb.with_proposed(project)}
    counts, rows, done = Counter(sources.values()), [], 0
    total = sum(len(document.mentions or ()) for document in documents)

    with output_file(lease.job, f"links.{format}") as output:
        with output.path.open("w", encoding="utf-8", newline="\n") as stream:
            for batch, predicted in _predicted(workspace, version, documents):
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
                    done += len(links)
                yield Step("Linking", 0.95 * done / max(total, 1))
        if format != "jsonl":
            yield Step("Writing the table", 0.95)
            write_table(rows, output.path, names)
    counts[BY_LINKER] = total - counts.total()
    facts = {
        "version": version.number,
        "model": version.model,
        "documents": len(documents),
        "mentions": total,
    }
    yield Step("Linking", 1, {"output": output.name, **facts, "sources": dict(counts)})


def _sources(project: Project, uploaded: Sequence[Document], answered: Sequence[Document]) -> dict[Span, str]:
    """Who gave each label of `answered`."""
    sources = dict.fromkeys(labels_of(uploaded), "uploaded")
    for source, filters in (("expert", {}), ("admin", {"pick__decision__isnull": False})):
        for span, given in counted_answers(project, keep_pending=True, **filters).items():
            sources[Span(span.document, given.start, given.end)] = source
    return {span: sources.get(span, "expert") for span in labels_of(answered)}


def _predicted(
    workspace: Workspace, version: Version, documents: Sequence[Document]
) -> Iterator[tuple[list[Document], dict[Span, Prediction]]]:
    """A few documents at a time, read as they were uploaded: that is how their embeddings are cached."""
    linker, featurizer = workspace.linker(version), workspace.corpus(encoded=True).featurizer
    uploaded = {document.id: document for document in workspace.documents}
    before = accumulate((len(document.mentions or ()) for document in documents), initial=0)
    for _, group in groupby(zip(before, documents, strict=False), lambda pair: pair[0] // MENTIONS_PER_STEP):
        batch = [document for _, document in group]
        open_ones = [uploaded[d.id] for d in batch if any(m.label is None for m in d.mentions or ())]
        spans = spans_of(open_ones)
        predictions = linker.predict(Corpus(workspace.kb, open_ones, None, featurizer=featurizer), spans)
        yield (
            batch,
            {
                span: replace(prediction, candidates=prediction.candidates[:CANDIDATES_KEPT])
                for span, prediction in zip(spans, predictions, strict=True)
            },
        )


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
