"""Label Studio's JSON export. A region's entity is what was typed or chosen for that region."""

from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import listed
from modeling.formats.json_objects import is_foreign, objects_of
from modeling.formats.layout import fitted
from modeling.formats.marks import Mark, draft, one_range, split_ids, type_as_id
from modeling.formats.source import Draft, Format, Json, Source


def _documents(source: Source) -> Iterator[Draft]:
    for number, (line, task) in enumerate(objects_of(source), 1):
        with source.at(line):
            if "data" not in task:
                raise InputError('the task has no "data": export the project as JSON, not JSON-MIN')
            data = values.mapping(task["data"], '"data"')
            done = [item for item in values.objects(task, "annotations") if not item.get("was_cancelled")]
            done = [item for item in done if item.get("ground_truth")] or done
            regions = [region for annotation in done for region in _regions(annotation)]
            key = _text_key(data, [values.optional(region[0], "to_name") for region in regions], source)
            marks = [_mark(region, line, source) for region in regions]
            text, marks = fitted(source, [(0, values.string(data[key], "the text"))], marks, "UTF-16 units")
            others = {name: value for name, value in data.items() if name != key}
            record = {"id": task.get("id", f"{source.stem}-{number}")} | others | {"text": text}
            yield draft(source, line, record, marks, rivals=True)


def _regions(annotation: Json) -> list[list[Json]]:
    """The results on each stretch of text, which share an id."""
    regions: dict[object, list[Json]] = {}
    for position, result in enumerate(values.objects(annotation, "result")):
        if "start" in values.mapping(result.get("value"), '"value"'):
            regions.setdefault(values.optional(result, "id") or position, []).append(result)
    return list(regions.values())


def _text_key(data: Json, targets: list[str], source: Source) -> str:
    chosen = source.options.columns_for("text") if "text" in source.options.columns else None
    strings = [key for key, value in data.items() if isinstance(value, str)]
    for key in chosen or [*targets, "text", *(strings if len(strings) == 1 else [])]:
        if key in strings:
            return key
    raise InputError(
        f"choose the key of the text among {listed(strings)}{source.options.hint('--column text=KEY')}"
    )


def _mark(region: list[Json], line: int, source: Source) -> Mark:
    types: list[str] = []
    cells: list[str] = []
    stated = None
    for result in region:
        value = result["value"]
        types += values.names(value.get("labels"), '"labels"')
        cells += values.names(value.get("choices"), '"choices"')
        for path in values.array(value.get("taxonomy"), '"taxonomy"'):
            cells += values.names(path, "a path of the taxonomy")[-1:]
        if isinstance(value.get("text"), list):
            cells += values.names(value["text"], '"text"')
        else:
            stated = stated or values.optional(value, "text") or None
    ids = [id for cell in cells for id in split_ids(cell, source)]
    ids = ids or [id for type in types for id in type_as_id(type, source)]
    ranges = one_range(region[0]["value"]["start"], region[0]["value"].get("end"))
    # The editor writes a line break inside a region as a backslash and an n.
    return Mark(line, ranges, stated and stated.replace("\\n", "\n"), tuple(ids), "|".join(types))


FORMAT = Format(
    "label-studio",
    "Label Studio",
    fits=lambda source: (
        is_foreign(source, r'"data"\s*:\s*\{', r'"annotations"\s*:\s*\[')
        or is_foreign(source, r'"annotation_id"\s*:', r'"lead_time"\s*:')
    ),
    documents=_documents,
    annotated=True,
)
