"""The `simulate` command: learning curves, with the pool's labels standing in for the expert."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from modeling.candidates.detection_settings import DetectionSettings
from modeling.errors import InputError
from modeling.progress import Progress
from modeling.records import Document, Labels, labels_of
from modeling.settings import ALL_MODELS, STRATEGIES, Settings
from tightlink.cli import options
from tightlink.cli.console import errors, progress_bar
from tightlink.cli.groups import with_groups
from tightlink.cli.inputs import DocumentsReader, KbReader
from tightlink.cli.linkers import read_pool, with_mentions
from tightlink.cli.options import DEFAULTS

MOST_SEEDS = 1000
SEVERAL = "Repeat it, or separate names with commas, to compare several."
# No id that was read from a file holds a NUL, so a test document's id can never be a pool document's.
TEST_PREFIX = "\0"


@with_groups
def simulate(
    kb: options.Kb,
    pool: Annotated[Path, Option(metavar="DOCS", help="Labelled documents that stand in for the expert.")],
    test: Annotated[Path, Option(metavar="DOCS", help="Other labelled documents, to score on.")],
    model: Annotated[list[str] | None, Option(metavar="|".join(ALL_MODELS), help=SEVERAL)] = None,
    strategy: Annotated[list[str] | None, Option(metavar="|".join(STRATEGIES), help=SEVERAL)] = None,
    budgets: Annotated[
        str, Option(metavar="N,N,...", help="The numbers of labels to score at.")
    ] = "0,50,200",
    seeds: Annotated[int, Option(metavar="N", help="How many times to run each curve.")] = 3,
    in_kb_only: Annotated[
        bool, Option("--in-kb-only", help="Neither ask nor score mentions that name no entity of the KB.")
    ] = False,
    as_json: options.Json = False,
    plot: Annotated[Path | None, Option(metavar="PNG", help="Draw the curves in this file too.")] = None,
    *,
    training: options.Training,
    kb_reader: KbReader,
    reader: DocumentsReader,
) -> None:
    """Print learning curves, with the pool's labels standing in for the expert."""
    variants = [
        training.settings(model_name, strategy_name)
        for model_name in _names(model or [DEFAULTS.model])
        for strategy_name in _names(strategy or [DEFAULTS.strategy])
    ]
    stops = _budgets(budgets)
    if not 1 <= seeds <= MOST_SEEDS:
        raise InputError(f"--seeds must be between 1 and {MOST_SEEDS:,}.")
    if plot:
        _check_plot(plot)
    entities, pool_documents = read_pool(kb, pool, kb_reader, reader)
    knowledge, pool_documents = with_mentions(entities, pool_documents, variants[0], DetectionSettings())
    test_documents = _held_out(reader.read(test, knowledge, entities.merged))
    from modeling import simulation
    from modeling.corpus import Corpus
    from modeling.features.embeddings import Embeddings
    from tightlink.cli.curves import Curve, curves_table

    payable, scored = labels_of(pool_documents), labels_of(test_documents)
    if in_kb_only:
        payable, scored = simulation.in_kb_only(payable), simulation.in_kb_only(scored)
    scored = {span: label for span, label in scored.items() if not label.rejected}
    wanted = "mentions labelled with an entity" if in_kb_only else "labelled mentions"
    if stops[-1] and not payable:
        raise InputError(f"{pool} has no {wanted} in its pool documents to stand in for the expert.")
    if not scored:
        raise InputError(f"{test} has no {wanted} to score on.")
    _warn(pool_documents, test_documents, payable, stops[-1])

    embeddings = Embeddings(variants[0].encoder_name, training.device)
    corpus = Corpus(knowledge, pool_documents + test_documents, embeddings, retrieve=training.retrieve)
    runs = [(run, seed) for run in simulation.runs_of(variants) for seed in range(seeds)]
    found: dict[Settings, list[list[simulation.Point]]] = {settings: [] for settings in variants}
    with progress_bar() as progress:
        corpus.prepare(list(scored), progress)
        for number, (run, seed) in enumerate(runs, 1):
            seeded = [replace(settings, seed=seed) for settings in run]
            report = _within(progress, number, len(runs))
            drawn = simulation.learning_curves(corpus, payable, scored, stops, seeded, report)
            for settings, points in zip(run, drawn, strict=True):
                found[settings].append(points)
    curves = [Curve(settings, by_seed) for settings, by_seed in found.items()]

    if as_json:
        conditions = {"pool": len(payable), "test": len(scored), "in_kb_only": in_kb_only, "seeds": seeds}
        print(json.dumps(conditions | {"curves": [curve.json() for curve in curves]}, indent=2))
    else:
        print(curves_table(curves, in_kb_only=in_kb_only))
    if plot:
        from tightlink.cli.plot import draw

        draw(curves, plot, in_kb_only=in_kb_only)


def _names(given: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for names in given for name in names.strip(", ").split(",")))


def _budgets(text: str) -> list[int]:
    numbers = _names([text])
    # "1,000" is more likely one budget than a 1 and a 0.
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,8}", number) for number in numbers):
        raise InputError(
            f"--budgets takes whole numbers between commas, such as 0,50,1000, and not {text!r}."
        )
    return sorted(map(int, numbers))


def _check_plot(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"--plot takes a file name that ends in .png, and not {path}.")
    if not path.parent.is_dir():
        raise InputError(f"The plot cannot be written to {path}, because there is no folder {path.parent}.")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"The plot cannot be written to {path}; choose another place.")


def _held_out(documents: list[Document]) -> list[Document]:
    """Where roles say which documents are held out, only those are, so that one file can be both sides."""
    chosen = [document for document in documents if document.role != "pool"] or documents
    return [replace(document, id=TEST_PREFIX + document.id) for document in chosen]


def _warn(pool: Sequence[Document], test: Sequence[Document], payable: Labels, budget: int) -> None:
    texts = {document.text for document in pool}
    if shared := sum(document.text in texts for document in test):
        errors.print(
            f"The pool holds {shared:,} of the {len(test):,} test documents, which flatters the curves."
        )
    if budget > len(payable):
        errors.print(f"The pool has only {len(payable):,} labels, so the curves stop there.")


def _within(progress: Progress, run: int, runs: int) -> Progress:
    return lambda step, share: progress(f"{step}, run {run} of {runs}", share)
