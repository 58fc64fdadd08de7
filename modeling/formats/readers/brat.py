"""brat's standoff files and their BioNLP dialect: NAME.txt beside NAME.ann, or NAME.a1 and NAME.a2."""

import re
from collections.abc import Iterator
from dataclasses import replace

from modeling.errors import InputError
from modeling.formats.faults import shown
from modeling.formats.marks import Mark, draft
from modeling.formats.opening import STANDOFF
from modeling.formats.source import Draft, Format, Source

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*+)(?:[\t ](.*))?")
_BIONLP_LINK = re.compile(r"N\S*\s+(\S+) Annotation:(\S+) Referent:(\S+).*")
_LINK = re.compile(r"N\S*\s+\S+ (\S+) ([^:\s]+):([^\t]+).*")
_LAYOUT = ("Title", "Paragraph")


def _documents(source: Source) -> Iterator[Draft]:
    if source.suffix in STANDOFF:
        if f"{source.stem}.txt" not in source.files:
            raise InputError(
                f"its text, {shown(source.stem + '.txt')}, is missing: put both in a zip or folder"
            )
        return
    if source.suffix != ".txt":
        return
    spans: dict[str, Mark] = {}
    links = []
    for file in _annotations(source):
        for number, line in file.lines():
            with file.at(number):
                if line.startswith("T"):
                    key, mark = _span(line, number, file)
                    if spans.setdefault(key, mark) is not mark:
                        raise InputError(f"{shown(key)} is a duplicate of line {spans[key].place}")
                elif line.startswith("N"):
                    links.append((file, number, *_link(line, source)))
                elif line.strip():
                    source.count("Relations, events, attributes and notes, left out")
    for file, number, key, id in links:
        if key in spans:
            spans[key] = replace(spans[key], ids=(*spans[key].ids, id))
        elif not key.startswith("E"):
            file.fault(number, f"the link refers to {shown(key)}, which is not a span of this document")
    marks = [m for m in spans.values() if m.ids or m.type not in _LAYOUT]
    source.count("Spans that mark a title or paragraph, left out", len(spans) - len(marks))
    yield draft(source, "", {"id": source.stem, "text": _text(source, marks)}, marks)


def _annotations(source: Source) -> list[Source]:
    return [
        replace(source, name=name) for suffix in STANDOFF if (name := source.stem + suffix) in source.files
    ]


def _span(line: str, number: int, file: Source) -> tuple[str, Mark]:
    if not (found := _SPAN.fullmatch(line)):
        raise InputError(f'expected a span such as "T1<tab>Place 0 5<tab>Paris", not {shown(line)}')
    ranges = tuple((int(start), int(end)) for start, end in map(str.split, found[3].split(";")))
    stated = found[4] or ""
    if len(stated) > len(ranges) - 1 + sum(end - start for start, end in ranges):
        stated = stated.rstrip()  # An editor's trailing spaces.
    return found[1], Mark(number, ranges, stated or None, type=found[2], source=file)


def _link(line: str, source: Source) -> tuple[str, str]:
    if found := _BIONLP_LINK.fullmatch(line):
        return found[2], source.spelling(found[3], f"{found[1]}:{found[3]}")
    if found := _LINK.fullmatch(line):
        return found[1], source.spelling(f"{found[2]}:{found[3].strip()}", found[3].strip())
    raise InputError(f'expected a link such as "N1<tab>Reference T1 Wikidata:Q90", not {shown(line)}')


def _text(source: Source, marks: list[Mark]) -> str:
    """Windows and git may change the text's line ends after it was annotated."""
    text, unix = source.text, source.text.replace("\r\n", "\n")
    if all(mark.fits(text) for mark in marks) or not all(mark.fits(unix) for mark in marks):
        return text
    source.count("Texts whose offsets fit only with Unix line ends, which they were given")
    return unix


FORMAT = Format(
    "brat",
    "brat",
    STANDOFF,
    lambda source: source.suffix in STANDOFF or (source.suffix == ".txt" and _annotations(source)),
    documents=_documents,
    annotated=True,
)
