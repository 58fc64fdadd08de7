"""Precision and recall of mention detection, by exact span, apart from linking.

    python -m benchmarks.detection DATA_DIR [--quick]

--quick scores on a part of train, which is where choices are made, and leaves out the token model.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.command import parser_for, show
from benchmarks.results import kept, percent, table
from modeling.candidates.detection import Detector
from modeling.candidates.detection_preview import preview
from modeling.candidates.detection_settings import DetectionSettings
from modeling.formats import read_documents, read_kb
from modeling.hashing import stable_rank
from modeling.records import NOT_A_MENTION, Document, Entity, labels_of, spans_of

TOKEN_MODEL = "dslim/bert-base-NER"
MODEL_TYPES = {"annoctr": ("MISC", "ORG"), "toponyms": ("LOC",)}
ANSWERS = 300
SAMPLE_CHARACTERS = 40_000

Scores = dict[str, float]


def score(detector: Detector, documents: Sequence[Document]) -> Scores:
    gold = set(spans_of(documents))
    found = set(spans_of(detector.complete(_raw(documents))))
    return {"documents": len(documents), "gold": len(gold), "found": len(found), "right": len(gold & found)}


def answered(detected: Sequence[Document], pool: Sequence[Document]) -> list[Document]:
    """The pool after random detected mentions are answered: with the gold label, or else as no mention."""
    gold = labels_of(pool)
    asked = set(sorted(spans_of(detected), key=lambda span: stable_rank(0, *span))[:ANSWERS])
    return [
        replace(
            document,
            mentions=tuple(
                replace(mention, label=gold.get(span, NOT_A_MENTION))
                for span, mention in zip(document.spans, document.mentions or (), strict=True)
                if span in asked
            ),
        )
        for document in detected
    ]


def stages(entities: Sequence[Entity], pool: Sequence[Document]) -> Iterator[tuple[str, DetectionSettings]]:
    """Train's labels hold no rejections, so the last stage can only add strings."""
    yield "aliases", DetectionSettings()
    seen = preview(Detector(entities).complete(_raw(pool)))
    curated = DetectionSettings(excluded=tuple(s.string for s in seen.strings if s.common_word))
    yield "flagged aliases excluded", curated
    yield "that, and proper names only", replace(curated, proper_names=True)
    detected = Detector(entities, curated).complete(_raw(pool))
    yield f"flagged excluded, {ANSWERS} answers", curated.taught_by(answered(detected, pool))
    yield "flagged excluded, all train labels", curated.taught_by(pool)


def measure(data: Path, name: str, quick: bool) -> dict[str, Scores]:
    entities, pool = read_kb(data / name / "entities.jsonl"), _shuffled(data / name / "train.jsonl")
    cut = len(pool) // 3
    pool, scored = (pool[cut:], pool[:cut]) if quick else (pool, _shuffled(data / name / "test.jsonl"))
    settings = dict(stages(entities, pool))
    rows = {stage: score(Detector(entities, chosen), scored) for stage, chosen in settings.items()}
    if not quick:
        sample, curated = list(_leading(scored)), settings["flagged aliases excluded"]
        both = replace(curated, model=TOKEN_MODEL, model_types=MODEL_TYPES[name])
        for stage, chosen in (
            ("sample: flagged aliases excluded", curated),
            ("sample: that, and the token model", both),
            ("sample: the token model alone", replace(both, aliases=False)),
        ):
            rows[stage] = score(Detector(entities, chosen), sample)
    return rows


def tables(data: Path, quick: bool) -> dict[str, str]:
    rows = []
    for name in MODEL_TYPES:
        run = partial(measure, data, name, quick)
        for stage, s in (run() if quick else kept(f"detection/{name}", run)).items():
            shares = s["right"] / max(s["found"], 1), s["right"] / s["gold"]
            f1 = 2 * s["right"] / (s["found"] + s["gold"])
            rows.append(
                [name, stage, s["documents"], f"{s['gold']:,}", *(percent([x]) for x in (*shares, f1))]
            )
    header = ["corpus", "detection", "documents", "mentions", "precision", "recall", "F1"]
    return {"detection": table(header, rows)}


def _raw(documents: Sequence[Document]) -> list[Document]:
    return [replace(document, mentions=None) for document in documents]


def _shuffled(path: Path) -> list[Document]:
    return sorted(read_documents(path), key=lambda document: stable_rank(0, "cut", document.id))


def _leading(documents: Sequence[Document]) -> Iterator[Document]:
    characters = 0
    for document in documents:
        if characters < SAMPLE_CHARACTERS:
            yield document
        characters += len(document.text)


if __name__ == "__main__":
    options = parser_for(__doc__).parse_args()
    show(tables(options.data, options.quick))
