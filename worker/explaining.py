"""Explaining the live linker's answer to one mention."""

import random
from dataclasses import asdict
from typing import Any

from annotator.jobs.leases import Lease
from annotator.kb import services as kb
from annotator.labeling.picks import passage
from annotator.training import versions
from annotator.training.explanations import NO_LINKER
from modeling.errors import InputError
from modeling.insight.explanation import explain
from modeling.records import Span
from modeling.text import fold
from worker.workspace import Workspace, open_workspace


def explain_mention(lease: Lease) -> None:
    project = lease.project
    version = versions.usable(project)
    if version is None:
        raise InputError(NO_LINKER)
    workspace = open_workspace(project)
    trained_on = workspace.labels()
    span = _find(workspace, lease.job.arguments, seed=lease.job.pk)
    scored = {s.span: s.label for s in versions.labelled_reserve(project, version.series)}
    label = trained_on.get(span) or scored.get(span)

    corpus, linker = workspace.corpus(encoded=True), workspace.linker(version)
    (prediction,) = linker.predict(corpus, [span])
    entities = kb.find(project, label.entities if label else ())
    lease.finish(
        **span._asdict(),
        passage=passage(workspace.texts[span.document], span.start, span.end),
        version=version.number,
        entity=prediction.entity,
        confidence=prediction.confidence,
        expected=[{"id": e.id, "name": e.name} for e in entities] if label and not label.rejected else None,
        trained_on=span in trained_on,
        **asdict(explain(linker, corpus, span, [entity.id for entity in entities])),
    )


def _find(workspace: Workspace, wanted: dict[str, Any], seed: int) -> Span:
    """The mention at a given place, or else a random one of the pool that holds the given text."""
    if "document" in wanted:
        span = Span(wanted["document"], wanted["start"], wanted["end"])
        if not any(
            span in document.spans for document in workspace.documents if document.id == span.document
        ):
            raise InputError(
                f"The document {span.document!r} has no mention from {span.start} to {span.end}."
            )
        return span
    text, texts = fold(wanted["text"]), workspace.texts
    shuffled = random.Random(seed).sample(workspace.pool, len(workspace.pool))
    for span in shuffled:
        if text in fold(texts[span.document][span.start : span.end]):
            return span
    raise InputError(f"No mention in the pool holds “{wanted['text']}”. Try a part of it.")
