"""Records from plain dictionaries in the shape of the JSON Lines contract. Every format ends up here."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any, get_args

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import shown
from modeling.formats.limits import MAX_MENTION_LENGTH, MAX_NAME_LENGTH
from modeling.records import NIL, NOT_A_MENTION, Candidate, Document, Entity, Label, Mention, Role

_DOCUMENT_KEYS = frozenset({"id", "text", "mentions", "role"})
_MENTION_KEYS = frozenset({"start", "end", "candidates"})
_LABELLED_MENTION_KEYS = _MENTION_KEYS | {"entity", "entities", "rejected"}


@dataclass(frozen=True, slots=True)
class Rules:
    """What the caller asks of documents; `read_documents` explains each field."""

    known: Container[str] | None = None
    role: Role = "pool"
    labels: bool = True


def parse_entity(record: dict[str, Any]) -> Entity:
    id = values.identifier(values.required(record, "id"), '"id"')
    name = values.string(values.required(record, "name"), '"name"', MAX_NAME_LENGTH).strip()
    aliases = values.names(record.get("aliases"), '"aliases"')
    if not name and not aliases:
        raise InputError(f"the entity {shown(id)} has a blank name and no alias to stand in for it")
    description = record.get("description")
    return Entity(
        id=id,
        name=name or aliases[0],
        description="" if description is None else values.string(description, '"description"').strip(),
        aliases=aliases,
        types=values.names(record.get("types"), '"types"'),
        popularity=values.amount(record.get("popularity"), '"popularity"'),
        proposed=values.flag(record.get("proposed"), '"proposed"'),
    )


def parse_document(record: dict[str, Any], rules: Rules) -> Document:
    id = values.identifier(values.required(record, "id"), '"id"')
    text = values.string(values.required(record, "text"), '"text"')
    extra = values.other_keys(record, _DOCUMENT_KEYS)
    role = rules.role if record.get("role") is None else record["role"]
    if role not in get_args(Role):
        raise InputError(f'"role" must be "pool", "audit" or "test", not {shown(role)}')
    if record.get("role") == "pool":
        extra["role"] = "pool"  # The default is written back only where the user stated it.
    if record.get("mentions") is None:
        return Document(id, text, None, role, extra)

    mentions: dict[tuple[int, int], Mention] = {}
    for number, item in enumerate(values.array(record["mentions"], '"mentions"'), 1):
        try:
            add_mention(mentions, parse_mention(item, text, rules))
        except InputError as error:
            raise InputError(f"in mention {number}, {error}") from None
    return Document(id, text, tuple(mentions.values()), role, extra)


def add_mention(mentions: dict[tuple[int, int], Mention], mention: Mention) -> None:
    if mentions.setdefault((mention.start, mention.end), mention) is not mention:
        raise InputError(
            f"the span {mention.start}–{mention.end} is a duplicate: "
            "give it once, with all the entities that it names"
        )


def parse_mention(record: object, text: str, rules: Rules) -> Mention:
    if not isinstance(record, dict):
        raise InputError(f'expected an object with "start" and "end", not {shown(record)}')
    start = values.offset(values.required(record, "start"), '"start"')
    end = values.offset(values.required(record, "end"), '"end"')
    _check_span(text, start, end, record.get("text"))
    return Mention(
        start=start,
        end=end,
        label=_label(record, rules) if rules.labels else None,
        candidates=None if record.get("candidates") is None else _candidates(record["candidates"], rules),
        extra=values.other_keys(record, _LABELLED_MENTION_KEYS if rules.labels else _MENTION_KEYS),
    )


def _check_span(text: str, start: int, end: int, stated: object) -> None:
    if start < 0 or max(start, end) > len(text):
        raise InputError(
            f"the offsets {shown(start)}–{shown(end)} lie outside the text of {len(text):,} characters"
        )
    if end <= start:
        raise InputError(f'the span {start}–{shown(end)} is empty: "end" must be greater than "start"')
    if end - start > MAX_MENTION_LENGTH:
        raise InputError(
            f"the span {start}–{end} is longer than the limit, {MAX_MENTION_LENGTH:,} characters"
        )
    covered = text[start:end]
    if stated is not None and values.string(stated, '"text"') != covered:
        raise InputError(
            f"the offsets {start}–{end} cover {shown(covered)}, not {shown(stated)}: "
            "offsets count Unicode code points from 0, and the end is exclusive"
        )
    if covered.isspace():
        raise InputError(f"the span {start}–{end} is blank: it covers only white space")


def _label(record: dict[str, Any], rules: Rules) -> Label | None:
    several = [
        _entity_id(id, "the entity", rules) for id in values.array(record.get("entities"), '"entities"')
    ]
    one = None if record.get("entity") is None else _entity_id(record["entity"], "the entity", rules)
    if one and several and one not in several:
        raise InputError('"entity" and "entities" disagree: keep one of them')
    entities = tuple(dict.fromkeys(several or ([one] if one else [])))
    if values.flag(record.get("rejected"), '"rejected"'):
        if entities:
            raise InputError('"rejected" is true, yet an entity is named: keep one of them')
        return NOT_A_MENTION
    if entities:
        return Label(entities)
    if "entity" in record:
        return NIL
    if record.get("entities") == []:
        raise InputError(
            '"entities" is empty: write "entity": null for "not in the knowledge base", '
            "or leave the key out for an unlabelled mention"
        )
    return None


def _candidates(items: object, rules: Rules) -> tuple[Candidate, ...]:
    candidates: dict[str, Candidate] = {}
    for item in values.array(items, '"candidates"'):
        record = item if isinstance(item, dict) else {"id": item}
        id = _entity_id(values.required(record, "id"), "the candidate", rules)
        if id in candidates:
            raise InputError(f"the candidate {shown(id)} is a duplicate")
        candidates[id] = Candidate(id, values.amount(record.get("prior"), '"prior"', 1))
    return tuple(candidates.values())


def _entity_id(value: object, what: str, rules: Rules) -> str:
    if rules.known is not None and type(value) is str and value in rules.known:
        return value  # Checked when the KB was read; a corpus has hundreds of thousands of these.
    id = values.identifier(value, what)
    if rules.known is None or id in rules.known:
        return id
    advice = '; name several entities as "entities": […]' if "|" in id else ""
    raise InputError(f"{what} {shown(id)} is unknown: the knowledge base has no such id{advice}")
