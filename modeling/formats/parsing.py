"""Records from plain dictionaries in the shape of the JSON Lines contract. Every format ends up here."""

from dataclasses import dataclass
from typing import Any, get_args

from modeling.errors import InputError
from modeling.formats import values
from modeling.formats.faults import shown
from modeling.formats.ids import Ids
from modeling.formats.limits import MAX_MENTION_LENGTH, MAX_NAME_LENGTH
from modeling.formats.source import Draft, DraftMention, Source
from modeling.records import NIL, NOT_A_MENTION, Candidate, Document, Entity, Label, Mention, Role

_DOCUMENT_KEYS = frozenset({"id", "text", "mentions", "role"})
_MENTION_KEYS = frozenset({"start", "end", "candidates"})
_LABELLED_MENTION_KEYS = _MENTION_KEYS | {"entity", "entities", "rejected"}


@dataclass(frozen=True, slots=True)
class Rules:
    """What the caller asks of documents; `load_documents` explains each field."""

    ids: Ids
    role: Role
    labels: bool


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


def parse_document(draft: Draft, source: Source, rules: Rules) -> Document:
    """A mention with a fault is reported to its source and left out."""
    record = draft.record
    id = values.identifier(values.required(record, "id"), '"id"')
    text = values.string(values.required(record, "text"), '"text"')
    extra = values.other_keys(record, _DOCUMENT_KEYS)
    role = rules.role if record.get("role") is None else record["role"]
    if role not in get_args(Role):
        raise InputError(f'"role" must be "pool", "audit" or "test", not {shown(role)}')
    if record.get("role") == "pool":
        extra["role"] = "pool"  # The default is written back only where the user stated it.
    if draft.mentions is None and record.get("mentions") is None:
        return Document(id, text, None, role, extra)

    inline = [DraftMention(draft.place, item) for item in values.array(record.get("mentions"), '"mentions"')]
    mentions: dict[tuple[int, int], Mention] = {}
    for number, (place, item, file) in enumerate(draft.mentions or inline, 1):
        try:
            _add_mention(mentions, _mention(item, text, rules))
        except InputError as error:
            (file or source).fault(place, f"in mention {number}, {error}" if inline else str(error))
    return Document(id, text, tuple(mentions.values()), role, extra)


def _add_mention(mentions: dict[tuple[int, int], Mention], mention: Mention) -> None:
    if mentions.setdefault((mention.start, mention.end), mention) is not mention:
        raise InputError(
            f"the span {mention.start}–{mention.end} is a duplicate: "
            "give it once, with all the entities that it names"
        )


def _mention(record: object, text: str, rules: Rules) -> Mention:
    if not isinstance(record, dict):
        raise InputError(f'expected an object with "start" and "end", not {shown(record)}')
    start = values.offset(values.required(record, "start"), '"start"')
    end = values.offset(values.required(record, "end"), '"end"')
    check_span(text, start, end, record.get("text"))
    return Mention(
        start=start,
        end=end,
        label=_label(record, rules) if rules.labels else None,
        candidates=None if record.get("candidates") is None else _candidates(record["candidates"], rules),
        extra=values.other_keys(record, _LABELLED_MENTION_KEYS if rules.labels else _MENTION_KEYS),
    )


def check_span(text: str, start: int, end: int, stated: object) -> None:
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
        rules.ids.resolve(id, "the entity") for id in values.array(record.get("entities"), '"entities"')
    ]
    one = [] if record.get("entity") is None else [rules.ids.resolve(record["entity"], "the entity")]
    if one and several and one[0] not in several:
        raise InputError('"entity" and "entities" disagree: keep one of them')
    named = several or one
    if values.flag(record.get("rejected"), '"rejected"'):
        if named:
            raise InputError('"rejected" is true, yet an entity is named: keep one of them')
        return NOT_A_MENTION
    entities = tuple(dict.fromkeys(filter(None, named)))
    if named and not entities:
        return NIL if rules.ids.options.unknown_ids == "nil" else None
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
        id = rules.ids.resolve(values.required(record, "id"), "the candidate")
        if id is None:
            continue
        if id in candidates:
            raise InputError(f"the candidate {shown(id)} is a duplicate")
        candidates[id] = Candidate(id, values.amount(record.get("prior"), '"prior"', 1))
    return tuple(candidates.values())
