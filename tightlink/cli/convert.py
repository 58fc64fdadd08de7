"""`convert`: a file as Tightlink reads it, in JSON Lines. Its reading options serve other commands too."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from modeling.errors import InputError
from modeling.formats import (
    FaultyFileError,
    Reading,
    ReadOptions,
    document_json,
    entity_json,
    load_documents,
    load_kb,
    write_lines,
)
from modeling.formats.options import UNKNOWN_IDS
from modeling.formats.registry import formats_for
from tightlink.cli.console import errors

app = typer.Typer(help="Show how a file is read, as JSON Lines.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(metavar="FILE")]
KbFormat = Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(formats_for('kb'))}.")]
DocumentsFormat = Annotated[
    str, Option(metavar="NAME", help=f"One of {', '.join(formats_for('documents'))}.")
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="FIELD=COLUMN", help="A field's heading, column number or JSON key. May be repeated."),
]
Header = Annotated[int | None, Option(metavar="LINE", help="The line of a table's header, or 0 for none.")]
Sheet = Annotated[str, Option(metavar="NAME", help="The sheet of a workbook.")]
NamesLanguage = Annotated[str, Option(metavar="CODE", help="The language of an ontology's names.")]
Individuals = Annotated[bool, Option("--individuals", help="Read an ontology's individuals too.")]
MatchIds = Annotated[bool, Option("--match-ids", help="Match labels to the KB's ids whatever their prefix.")]
UnknownIds = Annotated[str, Option(metavar="|".join(UNKNOWN_IDS), help="For labels that the KB lacks.")]
SkipFaults = Annotated[bool, Option("--skip-faults", help="Leave out faulty records, and read the rest.")]


@app.command()
def kb(
    file: File,
    format: KbFormat = "",
    column: Columns = None,
    header: Header = None,
    sheet: Sheet = "",
    language: NamesLanguage = "",
    individuals: Individuals = False,
    skip_faults: SkipFaults = False,
) -> None:
    """Print a knowledge base, an entity a line."""
    options = ReadOptions(
        format, column_choices(column), header, sheet, language, individuals, skip_faults=skip_faults
    )
    with _listing_faults():
        reading = load_kb(file, options=options)
    former = defaultdict(list)
    for old, id in reading.merged.items():
        former[id].append(old)
    lines = (
        entity_json(e) | ({"merged_ids": former[e.id]} if e.id in former else {}) for e in reading.records
    )
    write_lines(lines, sys.stdout)
    errors.print(f"Read as {reading.format}. Entities: {len(reading.records):,}.")
    show_notes(reading)


@app.command()
def documents(
    file: File,
    format: DocumentsFormat = "",
    column: Columns = None,
    header: Header = None,
    sheet: Sheet = "",
    kb: Annotated[Path | None, Option("--kb", metavar="KB", help="Check the labels against this KB.")] = None,
    match_ids: MatchIds = False,
    unknown_ids: UnknownIds = "refuse",
    skip_faults: SkipFaults = False,
) -> None:
    """Print documents, one a line."""
    options = ReadOptions(
        format,
        column_choices(column),
        header,
        sheet,
        match_ids=match_ids,
        unknown_ids=unknown_ids,
        skip_faults=skip_faults,
    )
    if kb is None and (match_ids or unknown_ids != "refuse"):
        raise InputError("--match-ids and --unknown-ids need the knowledge base: add --kb.")
    with _listing_faults():
        entities = load_kb(kb) if kb else None
        known = {entity.id for entity in entities.records} if entities else None
        reading = load_documents(
            file, known=known, merged=entities.merged if entities else None, options=options
        )
    write_lines(map(document_json, reading.records), sys.stdout)
    mentions = [mention for document in reading.records for mention in document.mentions or ()]
    errors.print(
        f"Read as {reading.format}. Documents: {len(reading.records):,}. Mentions: {len(mentions):,}. "
        f"Labels: {sum(mention.label is not None for mention in mentions):,}."
    )
    show_notes(reading)


def column_choices(flags: list[str] | None) -> dict[str, str | list[str]]:
    """`ReadOptions.columns` from flags such as `name=Title`."""
    choices = defaultdict(list)
    for flag in flags or ():
        field, equals, column = flag.partition("=")
        if not equals:
            raise InputError(f"Give a column as FIELD=COLUMN, such as name=2, not {flag!r}.")
        choices[field.strip()].append(column)
    return dict(choices)


def show_notes(reading: Reading[Any]) -> None:
    for line in (*reading.notes, *map(str, reading.faults)):
        errors.print(line)


@contextmanager
def _listing_faults() -> Iterator[None]:
    try:
        yield
    except FaultyFileError as error:
        if len(error.faults) > 1:
            errors.print("\n".join(map(str, error.faults)))
        raise
