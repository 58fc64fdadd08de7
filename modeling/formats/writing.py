"""Records as JSON Lines, in the shape that `jsonl` reads back."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, TextIO

from modeling.records import Document, Entity, Label, Mention, Prediction

# Legal inside JSON strings, but many tools would split the line at them.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


def entity_json(entity: Entity) -> dict[str, Any]:
    record: dict[str, Any] = {
        "id": entity.id,
        "name": entity.name,
        "description": entity.description,
        "aliases": list(entity.aliases),
        "types": list(entity.types),
    }
    if entity.popularity is not None:
        record["popularity"] = entity.popularity
    if entity.proposed:
        record["proposed"] = True
    return record


def document_json(document: Document, predictions: Sequence[Prediction] | None = None) -> dict[str, Any]:
    """`predictions`, if given, holds one for each of the document's mentions."""
    record: dict[str, Any] = {"id": document.id, "text": document.text, **document.extra}
    if document.role != "pool" or "role" in record:
        record["role"] = document.role
    if document.mentions is not None:
        record["mentions"] = [_mention_json(mention) for mention in document.mentions]
        if predictions is not None:
            for mention, prediction in zip(record["mentions"], predictions, strict=True):
                mention["prediction"] = _prediction_json(prediction)
    return record


def write_lines(records: Iterable[dict[str, Any]], stream: TextIO) -> None:
    for record in records:
        line = json.dumps(record, ensure_ascii=False, allow_nan=False)
        for character, escaped in _LINE_BREAKS.items():
            line = line.replace(character, escaped)
        stream.write(line + "\n")


def _mention_json(mention: Mention) -> dict[str, Any]:
    record: dict[str, Any] = {"start": mention.start, "end": mention.end, **mention.extra}
    if mention.label is not None:
        record |= _label_json(mention.label)
    if mention.candidates is not None:
        record["candidates"] = [
            {"id": candidate.id}
            if candidate.prior is None
            else {"id": candidate.id, "prior": candidate.prior}
            for candidate in mention.candidates
        ]
    return record


def _label_json(label: Label) -> dict[str, Any]:
    if label.rejected:
        return {"rejected": True}
    if len(label.entities) > 1:
        return {"entities": list(label.entities)}
    return {"entity": label.entities[0] if label.entities else None}


def _prediction_json(prediction: Prediction) -> dict[str, Any]:
    return {
        "entity": prediction.entity,
        "confidence": prediction.confidence,
        "candidates": [asdict(candidate) for candidate in prediction.candidates],
    }
