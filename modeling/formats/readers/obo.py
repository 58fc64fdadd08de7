"""OBO 1.0 to 1.4. Only the tags that make an entity are parsed, so a flaw in any other refuses nothing."""

import re
from collections.abc import Iterator

from modeling.formats.faults import Place, shown
from modeling.formats.source import Format, Json, Source

OBSOLETE = "Obsolete terms, left out"

_SYNONYMS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")
_PARENTS = ("is_a", "instance_of")
_IDS = {"id", "alt_id", "replaced_by", "is_obsolete", *_PARENTS}
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_TRAILER = re.compile(r'\s(?:!(?:\s|$)|\{[\w:]+=").*')
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}

Stanza = dict[str, list[str]]


def _entities(source: Source) -> Iterator[tuple[Place, Json]]:
    stanzas = list(_stanzas(source))
    names = {
        id: stanza["name"][0] for _, stanza in stanzas if "name" in stanza for id in stanza.get("id", ())
    }
    for line, stanza in stanzas:
        if len(stanza.get("id", ())) != 1:
            source.fault(line, 'a term needs exactly one "id:" line')
            continue
        [id] = stanza["id"]
        source.findings.merged |= dict.fromkeys(stanza.get("alt_id", ()), id)
        if "true" in map(str.lower, stanza.get("is_obsolete", ())):
            source.count(OBSOLETE)
            if len(stanza.get("replaced_by", ())) == 1:
                source.findings.merged[id] = stanza["replaced_by"][0]
            continue
        aliases = [alias for tag in _SYNONYMS for alias in stanza.get(tag, ())]
        if id not in names and not aliases:
            source.count("Terms with no name, left out")
            continue
        yield (
            line,
            {
                "id": id,
                "name": names.get(id, ""),
                "description": " ".join(stanza.get("def", ())),
                "aliases": aliases,
                "types": [names.get(parent, parent) for tag in _PARENTS for parent in stanza.get(tag, ())],
            },
        )


def _stanzas(source: Source) -> Iterator[tuple[int, Stanza]]:
    start, stanza = 0, Stanza()
    for number, line in source.lines():
        line = line.strip()
        tag, colon, value = line.partition(":")
        if line.startswith("["):
            if start:
                yield start, stanza
            start, stanza = number if line.startswith(("[Term]", "[Instance]")) else 0, {}
        elif not start or not line or line.startswith("!"):
            continue
        elif not colon:
            source.fault(number, f'expected "tag: value", not {shown(line)}')
        elif tag == "name":
            stanza.setdefault(tag, []).append(_unescaped(_TRAILER.sub("", value).strip()))
        elif tag in _IDS:
            stanza.setdefault(tag, []).extend(map(_unescaped, value.split()[:1]))
        elif tag == "def" or tag in _SYNONYMS:
            if quoted := _QUOTED.match(value.strip()):
                stanza.setdefault(tag, []).append(_unescaped(quoted[1]))
            else:
                source.fault(number, f'the text after "{tag}:" must be in double quotes')
    if start:
        yield start, stanza


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value) if "\\" in value else value


FORMAT = Format(
    "obo", "OBO", (".obo",), lambda source: source.head.startswith(("format-version:", "[Term]")), _entities
)
