"""doccano's exports of sequence labelling and relation projects, old and new."""

from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import shown
from modeling.formats.json_objects import is_foreign, objects_of
from modeling.formats.marks import Mark, draft, one_range, type_as_id
from modeling.formats.source import Draft, Format, Source

_SPAN_KEYS = ("label", "labels", "entities", "annotations")
_OWN_KEYS = {*_SPAN_KEYS, "data", "relations", "Comments", "annotation_approver"}


def _documents(source: Source) -> Iterator[Draft]:
    for number, (line, item) in enumerate(objects_of(source), 1):
        with source.at(line):
            text = values.string(
                item["data"] if "data" in item and "text" not in item else values.required(item, "text"),
                '"text"',
            )
            spans = [span for key in _SPAN_KEYS for span in values.array(item.get(key), f'"{key}"')]
            others = {key: value for key, value in item.items() if key not in _OWN_KEYS and value != {}}
            record = {"id": f"{source.stem}-{number}"} | others | {"text": text}
            yield draft(source, line, record, [_mark(span, line, source) for span in spans], rivals=True)


def _mark(span: object, line: int, source: Source) -> Mark:
    if isinstance(span, dict):
        span = [span.get("start_offset"), span.get("end_offset"), span.get("label", "")]
    if not isinstance(span, list) or len(span) != 3:
        raise InputError(f'expected a span such as [0, 5, "Place"], not {shown(span)}')
    start, end, label = span
    type = values.string(label, "the label")
    # The oldest exports give a label's row number, which is no entity's id.
    return Mark(line, one_range(start, end), ids=type_as_id(type, source) if type == label else (), type=type)


FORMAT = Format(
    "doccano",
    "doccano",
    fits=lambda source: is_foreign(source, r'"(labels?|entities)"\s*:\s*\[\s*\[\s*\d|"start_offset"\s*:'),
    documents=_documents,
    annotated=True,
)
