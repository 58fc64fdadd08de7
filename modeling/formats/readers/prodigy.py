"""Prodigy's exports. A task asks about one span or several, and the tasks on one text are one document."""

from collections.abc import Iterator

from modeling.formats import values
from modeling.formats.json_objects import is_foreign, objects_of
from modeling.formats.marks import NO_ENTITY, Mark, draft, one_range, type_as_id
from modeling.formats.source import Draft, Format, Json, Source

# Neither "none of these options" nor "cannot tell" says that the knowledge base lacks the entity.
_UNDECIDED = ("NIL_otherLink", "NIL_ambiguous")


def _documents(source: Source) -> Iterator[Draft]:
    documents: dict[str, tuple[int, Json, list[Mark]]] = {}
    for line, task in objects_of(source):
        with source.at(line):
            text = values.string(values.required(task, "text"), '"text"')
            record = {"id": task.get("id", f"{source.stem}-{len(documents) + 1}"), "text": text}
            record |= {"meta": task["meta"]} if task.get("meta") else {}
            documents.setdefault(text, (line, record, []))[2].extend(_marks(task, line, source))
    for line, record, marks in documents.values():
        yield draft(source, line, record, marks, rivals=True)


def _marks(task: Json, line: int, source: Source) -> list[Mark]:
    spans = values.objects(task, "spans")
    accepted = task.get("answer", "accept") == "accept"
    if not accepted:
        source.count("Tasks that were rejected or ignored, which give no labels")
        spans = spans if "options" in task else []
    choices = values.names(task.get("accept"), '"accept"') if len(spans) == 1 else ()
    marks = []
    for span in spans:
        type = values.optional(span, "label")
        given = (
            choices or values.names([values.optional(span, "kb_id")], '"kb_id"') or type_as_id(type, source)
        )
        ids = tuple(NO_ENTITY if id.startswith("NIL_") else id for id in given if id not in _UNDECIDED)
        ranges = one_range(span.get("start"), span.get("end"))
        marks.append(Mark(line, ranges, values.optional(span, "text") or None, ids if accepted else (), type))
    return marks


FORMAT = Format(
    "prodigy",
    "Prodigy",
    fits=lambda source: is_foreign(source, r'"_task_hash"\s*:|"spans"\s*:\s*\[\s*\{'),
    documents=_documents,
    annotated=True,
)
