"""AIDA-CoNLL: a token a line. The text is the tokens between spaces, with a line for each sentence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from modeling.formats.faults import shown
from modeling.formats.marks import Mark, draft
from modeling.formats.source import Draft, Format, Source

_START = "-DOCSTART-"

Lines = list[tuple[int, str]]


def _documents(source: Source) -> Iterator[Draft]:
    documents: list[tuple[int, str, Lines]] = []
    for number, line in source.lines():
        if line.startswith(_START):
            named = re.search(r"\((.+)\)", line[:1000])
            documents.append((number, named[1] if named else f"{source.stem}-{len(documents) + 1}", []))
        elif documents:
            documents[-1][2].append((number, line))
        elif line.strip():
            source.fault(number, f"expected {_START} before the first token, {shown(line)}")
    for number, id, lines in documents:
        text, marks = _assembled(lines, source)
        yield draft(source, number, {"id": id, "text": text}, marks)


def _assembled(lines: Lines, source: Source) -> tuple[str, list[Mark]]:
    parts: list[str] = []
    marks: list[Mark] = []
    length, gap = 0, ""
    for number, line in lines:
        token, tag, mention, *ids = [*line.rstrip().split("\t"), "", ""]
        if not token:
            gap = gap and "\n"
            continue
        parts += gap, token
        before, start = length, length + len(gap)
        length, gap = start + len(token), " "
        if tag == "B":
            marks.append(Mark(number, ((start, length),), mention or None, _id(ids, source)))
        elif tag == "I" and marks and marks[-1].extent[1] == before:
            marks[-1] = replace(marks[-1], ranges=((marks[-1].extent[0], length),))
        elif tag == "I":
            source.fault(number, 'a token tagged "I" must follow one tagged "B" or "I"')
        elif tag not in ("", "O") or " " in token:
            source.fault(number, f'expected a token alone, or with a tab and "B" or "I", not {shown(line)}')
    return "".join(parts), marks


def _id(cells: list[str], source: Source) -> tuple[str, ...]:
    """The file names an entity by its YAGO name, Wikipedia address, page number and Freebase id."""
    ids = [re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), id) for id in cells if id]
    return (source.spelling(*ids, ids[0].replace("_", " ")),) if ids else ()


FORMAT = Format(
    "aida",
    "AIDA-CoNLL",
    (".conll",),
    lambda source: source.head.startswith(_START),
    documents=_documents,
    annotated=True,
)
