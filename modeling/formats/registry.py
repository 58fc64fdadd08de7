"""Which reader takes which file. A new format is a module in `readers` and a line in `FORMATS`."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

from modeling.errors import InputError
from modeling.formats.faults import listed, shown
from modeling.formats.opening import files_at
from modeling.formats.options import ReadOptions
from modeling.formats.readers import (
    aida,
    bioc,
    brat,
    delimited,
    doccano,
    jsonl,
    label_studio,
    nif,
    obo,
    ontology,
    pdf,
    prodigy,
    pubtator,
    text,
    webanno,
    word,
    xlsx,
)
from modeling.formats.source import Findings, Format, Kind, Source

# The first that fits is taken, so a dialect stands before the format that it is written in.
FORMATS = (
    xlsx.FORMAT,
    word.FORMAT,
    pdf.FORMAT,
    brat.FORMAT,
    bioc.XML,
    bioc.JSON,
    label_studio.FORMAT,
    prodigy.FORMAT,
    doccano.FORMAT,
    jsonl.JSON,
    jsonl.LINES,
    obo.FORMAT,
    ontology.FORMAT,
    nif.FORMAT,
    pubtator.FORMAT,
    webanno.FORMAT,
    aida.FORMAT,
    text.FORMAT,
    delimited.FORMAT,
)

_ABOUT_THE_REST = re.compile(r"(^|/)(readme|licen[cs]e)(\.txt|\.md)?$", re.IGNORECASE)
_SAVE_AS = {
    ".xls": "XLSX",
    ".ods": "XLSX",
    ".numbers": "XLSX",
    ".doc": "DOCX",
    ".odt": "DOCX",
    ".rtf": "DOCX",
}


def formats_for(kind: Kind) -> dict[str, Format]:
    return {format.name: format for format in FORMATS if getattr(format, kind)}


def sources_at(
    path: Path, name: str, kind: Kind, options: ReadOptions, findings: Findings, known: Container[str] = ()
) -> Iterator[tuple[Source, Format]]:
    """Each file that can be read, with its format."""
    formats = formats_for(kind)
    if options.format and options.format not in formats:
        raise InputError(f"the format {shown(options.format)} is not one of {', '.join(formats)}")
    files, member = files_at(path, name)
    others = []
    for file in files:
        source = Source(file, files, member, options, findings, known)
        format = formats.get(options.format) or _recognised(source, kind)
        if format and not (member and len(files) > 1 and _ABOUT_THE_REST.search(file)):
            yield source, format
        elif member:
            others.append(file)
        else:
            raise InputError(_unsupported(source, kind))
    if others and len(others) == len(files):
        raise InputError(f"none of its files is in a supported format: {listed(others)}")
    if others:
        findings.notes.append(f"Files that were passed over ({len(others):,}): {listed(others)}.")


def _recognised(source: Source, kind: Kind) -> Format | None:
    formats = formats_for(kind).values()
    by_content = (format for format in formats if format.fits and format.fits(source))
    by_name = (format for format in formats if source.suffix in format.suffixes)
    return next(by_content, None) or next(by_name, None)


def _unsupported(source: Source, kind: Kind) -> str:
    if source.suffix in _SAVE_AS:
        return f"{source.suffix} files are not supported: save it as {_SAVE_AS[source.suffix]}"
    suffixes = dict.fromkeys(suffix for format in formats_for(kind).values() for suffix in format.suffixes)
    return (
        f"{source.suffix[:20]} files are not supported as {'a knowledge base' if kind == 'kb' else kind}: "
        f"state the format, or use one of {', '.join(filter(None, suffixes))}"
    )
