"""The commands that work on files alone: select, train, link and evaluate."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from modeling.candidates.detection_settings import DetectionSettings
from modeling.errors import InputError
from modeling.formats import Reading, document_json, write_lines
from modeling.records import Document, Entity, labels_of, spans_of
from modeling.settings import Settings
from tightlink.cli import options
from tightlink.cli.console import errors, percent, progress_bar
from tightlink.cli.groups import with_groups
from tightlink.cli.inputs import Detection, DocumentsReader, KbReader
from tightlink.cli.options import DEFAULTS

if TYPE_CHECKING:
    from modeling.evaluation.report import Report
    from modeling.kb import KnowledgeBase


@with_groups
def select(
    kb: options.Kb,
    documents: options.Documents,
    count: Annotated[int, Option(min=1, metavar="N", help="How many mentions to choose.")],
    strategy: options.Strategy = DEFAULTS.strategy,
    seed: options.Seed = DEFAULTS.seed,
    model: options.Model = DEFAULTS.model,
    *,
    training: options.Training,
    kb_reader: KbReader,
    reader: DocumentsReader,
    detection: Detection,
) -> None:
    """Print the mentions to label next, given the labels already in DOCS."""
    settings = training.settings(model, strategy, seed)
    entities, pool = read_pool(kb, documents, kb_reader, reader)
    knowledge, pool = with_mentions(entities, pool, settings, detection.settings().taught_by(pool))
    from modeling import learning
    from modeling.corpus import Corpus
    from modeling.features.embeddings import Embeddings

    labels, spans = labels_of(pool), spans_of(pool)
    embeddings = (
        Embeddings(settings.encoder_name, training.device) if learning.uses_vectors(settings) else None
    )
    corpus = Corpus(knowledge, pool, embeddings, retrieve=training.retrieve)
    with progress_bar() as progress:
        picks = learning.select(corpus, spans, count, settings, labels=labels, progress=progress)
    write_lines((pick.span._asdict() for pick in picks), sys.stdout)
    if len(picks) < count:
        errors.print(f"{documents} has only {len(picks):,} unlabelled mentions in its pool.")


@with_groups
def train(
    kb: options.Kb,
    documents: options.Documents,
    out: Annotated[
        Path, Option(metavar="DIR", help="The bundle to write: a folder, or a name ending in .zip.")
    ],
    model: options.Model = DEFAULTS.model,
    seed: options.Seed = DEFAULTS.seed,
    include_encoder: Annotated[bool, Option(help="Put the encoder in the bundle, to work offline.")] = True,
    *,
    training: options.Training,
    kb_reader: KbReader,
    reader: DocumentsReader,
    detection: Detection,
) -> None:
    """Write a bundle trained on the labelled mentions in DOCS."""
    settings = training.settings(model, seed=seed)
    entities, pool = read_pool(kb, documents, kb_reader, reader)
    taught = detection.settings().taught_by(pool)
    knowledge, pool = with_mentions(entities, pool, settings, taught)
    from modeling import learning
    from modeling.bundle import check_destination, save_bundle
    from modeling.corpus import Corpus
    from modeling.features.embeddings import Embeddings

    check_destination(out)
    embeddings = Embeddings(settings.encoder_name, training.device)
    corpus = Corpus(knowledge, pool, embeddings, retrieve=training.retrieve)
    with progress_bar() as progress:
        linker = learning.train(corpus, labels_of(pool), settings, progress=progress, pool=spans_of(pool))
        save_bundle(
            out, linker, embeddings, include_encoder=include_encoder, detection=taught, progress=progress
        )
    errors.print(f"Wrote {out}, trained on {linker.labels:,} labels from pool documents.")


@with_groups
def link(
    bundle: options.BundlePath,
    documents: options.DocumentsPath,
    encoder: options.BundleEncoder = "",
    device: options.Device = DEFAULTS.device,
    *,
    reader: DocumentsReader,
) -> None:
    """Print the documents with a prediction on each mention."""
    from modeling.bundle import Bundle

    with progress_bar() as progress:
        loaded = Bundle(bundle, encoder=encoder, device=device)
        read = reader.read(documents, loaded.linker.kb, labels=False)
        for done, (document, predictions) in enumerate(loaded.link(read), 1):
            write_lines([document_json(document, predictions)], sys.stdout)
            progress("Linking", done / len(read))


@with_groups
def evaluate(
    bundle: options.BundlePath,
    documents: options.DocumentsPath,
    as_json: options.Json = False,
    encoder: options.BundleEncoder = "",
    device: options.Device = DEFAULTS.device,
    *,
    reader: DocumentsReader,
) -> None:
    """Score a bundle on the labelled mentions in DOCS."""
    from modeling.bundle import Bundle
    from modeling.evaluation import report

    with progress_bar() as progress:
        loaded = Bundle(bundle, encoder=encoder, device=device)
        read = reader.read(documents, loaded.linker.kb)
        if not (labels := labels_of(read)):
            raise InputError(f'{documents} has no labelled mentions to score: give them an "entity".')
        result = report.evaluate(loaded.linker, loaded.corpus(read), labels, progress)
    print(json.dumps(asdict(result), indent=2) if as_json else _table(result))


def read_pool(
    kb: Path, documents: Path, kb_reader: KbReader, reader: DocumentsReader
) -> tuple[Reading[Entity], list[Document]]:
    """The KB, and the documents that may be selected from and trained on."""
    entities = kb_reader.read(kb, skip_faults=reader.skip_faults)
    read = reader.read(documents, {entity.id for entity in entities.records}, entities.merged)
    return entities, [document for document in read if document.role == "pool"]


def with_mentions(
    entities: Reading[Entity], pool: list[Document], settings: Settings, detection: DetectionSettings
) -> tuple["KnowledgeBase", list[Document]]:
    from modeling.candidates.detection import Detector
    from modeling.kb import KnowledgeBase

    # A model is opened even where it has nothing to do, so that a wrong name is found before training.
    if detection.model or any(document.mentions is None for document in pool):
        with progress_bar() as progress:
            pool = Detector(entities.records, detection, settings.device).complete(pool, progress)
    return KnowledgeBase(entities.records, settings.language), pool


def _table(report: "Report") -> str:
    estimates = {
        "Overall accuracy": report.overall,
        "In-KB accuracy": report.in_kb,
        "  overshadowed (Sha)": report.sha,
        "  common (Top)": report.top,
        "  strings seen in training": report.seen,
        "  strings not seen": report.unseen,
        "Candidate recall, best 30": report.candidate_recall,
    }
    lines = [f"{'':27}{'figure':>8}{'95% interval':>18}{'mentions':>10}"]
    for name, estimate in estimates.items():
        interval = f"{percent(estimate.low)} to {percent(estimate.high)}" if estimate.n else "-"
        lines.append(f"{name:27}{percent(estimate.accuracy):>8}{interval:>18}{estimate.n:>10,}")
    lines += ["", f"{'':27}{'precision':>10}{'recall':>8}{'F1':>8}"]
    for name, found in ("Not in the KB", report.nil), ("In-KB, micro-averaged", report.in_kb_micro):
        lines.append(
            f"{name:27}{percent(found.precision):>10}{percent(found.recall):>8}{percent(found.f1):>8}"
        )
    error = "-" if report.calibration_error is None else f"{report.calibration_error:.3f}"
    return "\n".join([*lines, "", f"{'Calibration error':27}{error:>8}"])
