"""WebAnno TSV 3, as INCEpTION exports it. Its offsets count UTF-16 units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from modeling.errors import InputError
from modeling.formats.faults import LineError, listed, shown
from modeling.formats.layout import laid_out
from modeling.formats.marks import Mark, draft
from modeling.formats.source import Draft, Format, Source

_TOKEN = re.compile(r"\d+-\d+(?:\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_ITEM = re.compile(r"(?:\\.|[^|\\])++")
_NUMBERED = re.compile(r"(?<!\\)\[(\d+)\]$")
_LINK_FEATURE = re.compile(r"identifier|wikidata|(^|_)(id|iri|uri|qid|link|concept|entity)$", re.IGNORECASE)
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


@dataclass(frozen=True, slots=True)
class _Feature:
    layer: str
    name: str
    column: int


@dataclass(frozen=True, slots=True)
class _Token:
    """`mark` covers the token, and `cells` hold its annotations."""

    mark: Mark
    cells: list[str]


def _documents(source: Source) -> Iterator[Draft]:
    if not source.head.startswith("#FORMAT=WebAnno TSV 3"):
        raise InputError('only WebAnno TSV 3 is supported, which begins with "#FORMAT=WebAnno TSV 3"')
    features: list[_Feature] = []
    sentences, tokens = [], list[_Token]()
    waiting: list[str] = []
    for number, line in source.lines():
        if line.startswith("#T_SP="):
            if tokens:
                raise LineError(number, "a layer is declared below tokens: give each document its own file")
            layer, *names = line.removeprefix("#T_SP=").strip().split("|")
            features += [_Feature(layer, name, at) for at, name in enumerate(names or [""], len(features))]
        elif line.startswith("#Text="):
            waiting.append(_unescaped(line.removeprefix("#Text=")))
        elif found := _TOKEN.fullmatch(line):
            if waiting:
                sentences.append((int(found[1]), "\n".join(waiting)))
                waiting = []
            mark = Mark(number, ((int(found[1]), int(found[2])),), _unescaped(found[3]))
            if len(cells := found[4].split("\t")) < len(features):
                source.fault(
                    number, f"the token has fewer cells than the {len(features)} that the layers declare"
                )
            else:
                tokens.append(_Token(mark, cells))
        elif line.strip() and not line.startswith("#"):
            source.fault(number, f'expected a token such as "1-1<tab>0-5<tab>Paris", not {shown(line)}')
    text, moved = laid_out(sentences, [token.mark for token in tokens], "UTF-16 units")
    tokens = [_Token(mark, token.cells) for mark, token in zip(moved, tokens, strict=True)]
    marks = [mark for layer in _layers(features, tokens, source) for mark in _marks(*layer, tokens, text)]
    if sentences:
        yield draft(source, 1, {"id": source.stem, "text": text}, marks)


def _layers(
    features: list[_Feature], tokens: list[_Token], source: Source
) -> Iterator[tuple[_Feature | None, _Feature | None]]:
    """The feature with the link and the one with the type, for each layer that holds mentions."""
    chosen = source.options.columns_for("entity") if "entity" in source.options.columns else ()
    if chosen and not any(feature.name in chosen for feature in features):
        raise InputError(
            f"there is no feature {listed(chosen)}: they are {listed([f.name for f in features])}"
        )
    for layer in dict.fromkeys(feature.layer for feature in features):
        own = [feature for feature in features if feature.layer == layer]
        links = [feature for feature in own if feature.name in chosen]
        if not chosen:
            links = [
                f
                for f in own
                if any(t.cells[f.column].startswith("http") for t in tokens) and f.name != "value"
            ]
            links += [feature for feature in own if _LINK_FEATURE.search(feature.name)]
        if links:
            source.note(f"Read the links in {shown(links[0].name)} of {shown(layer.rpartition('.')[2])}.")
        if links or layer.endswith(".NamedEntity"):
            yield next(iter(links), None), next((feature for feature in own if feature.name == "value"), None)


def _marks(link: _Feature | None, type: _Feature | None, tokens: list[_Token], text: str) -> list[Mark]:
    """Annotations that cover several tokens, or share one, are told apart by a number in brackets."""
    marks: dict[object, Mark] = {}
    for token in tokens:
        ids, types = (_items(token.cells[feature.column]) if feature else {} for feature in (link, type))
        for number in ids | types:
            id = ids.get(number)
            mark = replace(token.mark, ids=(id,) if id else (), type=types.get(number, ""))
            key = number if number > 0 else (mark.place, number)
            earlier = marks.get(key)
            if earlier and earlier.fits(text) and mark.fits(text):
                start, end = min(earlier.extent[0], mark.extent[0]), max(earlier.extent[1], mark.extent[1])
                marks[key] = replace(earlier, ranges=((start, end),), text=None)
            elif not earlier or earlier.fits(text):  # A token that is out of place stands for its span.
                marks[key] = mark
    return list(marks.values())


def _items(cell: str) -> dict[int, str]:
    """Values by their number. Those that have none count down from 0."""
    items = {}
    for position, item in enumerate(_ITEM.findall(cell) if cell.strip() != "_" else ()):
        numbered = _NUMBERED.search(item)
        value = item[: numbered.start()] if numbered else item
        items[int(numbered[1][:12]) if numbered else -position] = "" if value == "*" else _unescaped(value)
    return items


def _unescaped(value: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrf]|->)", lambda found: _ESCAPES.get(found[1], found[1]), value)


FORMAT = Format(
    "webanno",
    "WebAnno TSV",
    fits=lambda source: source.head.startswith("#FORMAT=WebAnno"),
    documents=_documents,
    annotated=True,
)
