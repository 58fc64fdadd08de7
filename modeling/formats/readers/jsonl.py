"""JSON Lines, and JSON that holds the same objects in an array or by id."""

from collections.abc import Iterator
from itertools import chain, islice

from modeling.errors import InputError
from modeling.formats import columns
from modeling.formats.faults import Place, listed
from modeling.formats.json_objects import is_json, objects_of, spans_lines
from modeling.formats.source import Draft, Format, Json, Kind, Source

_SAMPLE = 200
_WRAPPERS = {"kb": ("entities", "concepts", "terms"), "documents": ("documents", "docs")}
_OWN_KEYS = {"kb": {"proposed"}, "documents": {"mentions"}}


def _entities(source: Source) -> Iterator[tuple[Place, Json]]:
    return _records(source, "kb")


def _documents(source: Source) -> Iterator[Draft]:
    return (Draft(place, record) for place, record in _records(source, "documents"))


def _records(source: Source, kind: Kind) -> Iterator[tuple[Place, Json]]:
    items: Iterator[tuple[Place, Json]] = objects_of(source)
    sample = list(islice(items, _SAMPLE))
    by_line = not spans_lines(source)
    if len(sample) == 1 and (inner := _unwrapped(sample[0][1], kind, source)) is not None:
        items, by_line = inner, False
        sample = list(islice(items, _SAMPLE))
    keys = list(dict.fromkeys(key for _, record in sample for key in record))
    renames = _renames(keys, kind, source, by_line=by_line) if keys else {}
    numbered = kind == "documents" and "id" not in keys and "id" not in renames
    for number, (place, record) in enumerate(chain(sample, items), 1):
        if renames:
            record = _renamed(record, renames)
        yield place, {"id": f"{source.stem}-{number}"} | record if numbered else record


def _unwrapped(record: Json, kind: Kind, source: Source) -> Iterator[tuple[Place, Json]] | None:
    """The records of an object that lists them under one key, or that has each under its id."""
    if "@context" in record or "graphs" in record:
        raise InputError("JSON-LD and OBO Graphs are not supported: save it as Turtle, RDF/XML or OBO")
    lists = {k: v for k, v in record.items() if v and isinstance(v, list) and isinstance(v[0], dict)}
    named = [lists[key] for key in _WRAPPERS[kind] if key in lists]
    [content] = {*columns.NEEDED[kind]} - {"id"}
    given = {*columns.guessed(list(islice(record, _SAMPLE)), kind)}
    given |= {field for field in source.options.columns if record.keys() & source.options.columns_for(field)}
    if "text" in given or (given & {"id", content} and not named):
        return None
    if named or len(lists) == 1:
        [items, *_] = named or lists.values()
        return ((f"item {n}", item if isinstance(item, dict) else {}) for n, item in enumerate(items, 1))
    return (
        (f"item {number}", {"id": id} | (value if isinstance(value, dict) else {content: value}))
        for number, (id, value) in enumerate(record.items(), 1)
    )


def _renames(keys: list[str], kind: Kind, source: Source, *, by_line: bool) -> dict[str, list[str]]:
    """The keys that stand for a field under another name. JSON Lines of ours is taken at its word."""
    own: columns.Columns = {
        field: (index,) for index, field in enumerate(keys) if field in columns.FIELDS[kind]
    }
    as_agreed = own.keys() >= {"id", *columns.NEEDED[kind]} and by_line
    guess = own if as_agreed else columns.guessed(keys, kind) | own
    if kind == "documents":
        guess = {field: guess[field] for field in ("id", "text") if field in guess}
    mapping = columns.chosen(guess, keys, kind, source.options)
    used = {keys[index] for indexes in mapping.values() for index in indexes} | _OWN_KEYS[kind]
    if kind == "kb" and (unused := [key for key in keys if key not in used]):
        source.note(f"Keys that were not used: {listed(unused)}.")
    found = {field: [keys[index] for index in mapping.get(field, ())] for field in {**guess, **mapping}}
    renames = {field: names for field, names in found.items() if names != [field]}
    for field, names in renames.items():
        source.note(f'"{field}" was read from {listed(names) or "no key"}.')
    return renames


def _renamed(record: Json, renames: dict[str, list[str]]) -> Json:
    moved = set(chain(renames, *renames.values()))
    renamed = {key: value for key, value in record.items() if key not in moved}
    for field, keys in renames.items():
        given = [record[key] for key in keys if record.get(key) is not None]
        if field in columns.LISTS:
            lists = (value if isinstance(value, list) else str(value).split("|") for value in given)
            renamed[field] = list(chain(*lists))
        elif given:
            renamed[field] = given[0]
    return renamed


JSON = Format(
    "json", "JSON", (".json",), lambda source: is_json(source) and spans_lines(source), _entities, _documents
)
LINES = Format("jsonl", "JSON Lines", (".jsonl", ".ndjson"), is_json, _entities, _documents)
