"""Is the live curve honest? How often an audit's 95% interval holds the accuracy over all the documents.

    python -m benchmarks.audit DATA_DIR [--quick] [--corpus NAME]

The audited collection is a corpus's whole train split, with NIL left in. One fixed linker is scored on every
mention of it. That linker is trained on 200 random labels of the test split, so that it has seen no document
that an audit could set aside; nothing is chosen by its accuracy. Each of 200 audits has its own seed, sets
documents aside and orders their mentions as the app does, and takes the first 40 or 100 as answered.

This tests the sampling and the interval. It does not test a linker that was trained on the rest of the
collection, which would be a little better on those documents than on the ones set aside.

--quick audits the larger side of the tuning cut, with a linker trained on the other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.command import kept_unless, parser_for, show
from benchmarks.corpora import SIX, for_testing, for_tuning
from benchmarks.results import percent, table
from modeling.evaluation.audit import audit_rank, plan_audit
from modeling.evaluation.metrics import Outcome, accuracy
from modeling.formats import read_documents
from modeling.records import Document, Span
from modeling.settings import Settings
from modeling.simulation import linkers

CORPORA = ("annoctr", "aida")
AUDITS = 200
ANSWERS = (40, 100)
LABELS = 200
METRICS = {"overall": "overall", "in_kb": "in-KB"}


def scored_collection(data: Path, name: str, quick: bool) -> tuple[list[Document], dict[Span, Outcome]]:
    """The documents without their labels, as an admin would upload them, and each mention's outcome."""
    task = (for_tuning if quick else for_testing)(data, name)
    ((_, linker),) = linkers(task.corpus, task.held_out, [LABELS], Settings(strategy="random"))
    spans = list(task.pool)
    outcomes = {
        span: Outcome(
            span.document, task.pool[span], p.entity, p.candidates[0].id if p.candidates else None, None
        )
        for span, p in zip(spans, linker.predict(task.corpus, spans), strict=True)
    }
    audited = {span.document for span in spans}
    documents = [
        replace(document, mentions=tuple(replace(mention, label=None) for mention in document.mentions or ()))
        for document in read_documents(data / name / "train.jsonl")
        if document.id in audited
    ]
    return documents, outcomes


def audit(documents: Sequence[Document], outcomes: Mapping[Span, Outcome], seed: int) -> list[Outcome]:
    """The outcomes of the audit mentions, in the order in which they are asked."""
    aside = plan_audit(documents, seed=seed)
    asked = sorted(aside.keys() & outcomes.keys(), key=lambda span: audit_rank(span, seed))[: max(ANSWERS)]
    return [replace(outcomes[span], cluster=aside[span]) for span in asked]


def coverage(documents: Sequence[Document], outcomes: Mapping[Span, Outcome]) -> list[dict[str, Any]]:
    audits = [audit(documents, outcomes, seed) for seed in range(AUDITS)]
    rows = []
    for metric in METRICS:
        truth = accuracy(outcomes.values(), metric).accuracy
        for answers in ANSWERS:
            estimates = [accuracy(asked[:answers], metric) for asked in audits]
            held = fmean(bool(e.n) and e.low <= truth <= e.high for e in estimates)
            width = fmean(e.high - e.low for e in estimates if e.n)
            rows.append({"metric": metric, "answers": answers, "truth": truth, "held": held, "width": width})
    return rows


def measure(data: Path, name: str, quick: bool) -> list[dict[str, Any]]:
    return coverage(*scored_collection(data, name, quick))


def tables(data: Path, quick: bool, corpora: Sequence[str] = CORPORA) -> dict[str, str]:
    rows = [
        [
            name,
            METRICS[row["metric"]],
            row["answers"],
            *(percent([row[k]]) for k in ("truth", "held", "width")),
        ]
        for name in corpora
        for row in kept_unless(quick, f"audit/{name}", partial(measure, data, name, quick))
    ]
    header = [
        "corpus",
        "accuracy",
        "audit answers",
        "over all documents",
        "intervals that hold it",
        "mean width",
    ]
    return {"audit": table(header, rows)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--corpus", choices=SIX, action="append", help="default: annoctr and aida")
    options = parser.parse_args()
    show(tables(options.data, options.quick, options.corpus or CORPORA))


if __name__ == "__main__":
    main()
