"""How the commands read a knowledge base and documents, and find the mentions of raw text."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from modeling.candidates.detection_settings import DetectionSettings
from modeling.errors import InputError
from modeling.formats import Reading, ReadOptions, load_documents, load_kb
from modeling.records import Document, Entity
from tightlink.cli import convert
from tightlink.cli.console import errors
from tightlink.cli.groups import Group


@dataclass(frozen=True)
class KbReader(Group):
    heading = "Reading the knowledge base"

    kb_format: convert.KbFormat = ""
    kb_column: convert.Columns = None
    kb_header: convert.Header = None
    kb_sheet: convert.Sheet = ""
    kb_language: convert.NamesLanguage = ""
    individuals: convert.Individuals = False

    def read(self, path: Path, *, skip_faults: bool) -> Reading[Entity]:
        options = ReadOptions(
            format=self.kb_format,
            columns=convert.column_choices(self.kb_column),
            header=self.kb_header,
            sheet=self.kb_sheet,
            language=self.kb_language,
            individuals=self.individuals,
            skip_faults=skip_faults,
        )
        try:
            reading = load_kb(path, options=options)
        except InputError as error:
            raise InputError(str(error).replace("--column", "--kb-column")) from None
        _show_notes(path, reading)
        return reading


@dataclass(frozen=True)
class DocumentsReader(Group):
    heading = "Reading the documents"

    format: convert.DocumentsFormat = ""
    column: convert.Columns = None
    header: convert.Header = None
    sheet: convert.Sheet = ""
    match_ids: convert.MatchIds = False
    unknown_ids: convert.UnknownIds = "refuse"
    skip_faults: convert.SkipFaults = False

    def read(
        self, path: Path, known: Collection[str], merged: Mapping[str, str] | None = None, labels: bool = True
    ) -> list[Document]:
        options = ReadOptions(
            format=self.format,
            columns=convert.column_choices(self.column),
            header=self.header,
            sheet=self.sheet,
            match_ids=self.match_ids,
            unknown_ids=self.unknown_ids,
            skip_faults=self.skip_faults,
        )
        reading = load_documents(path, known=known, merged=merged, labels=labels, options=options)
        _show_notes(path, reading)
        return reading.records


def _show_notes(path: Path, reading: Reading[Any]) -> None:
    if reading.notes:
        errors.print(f"{path} was read as {reading.format}.")
        convert.show_notes(reading)


@dataclass(frozen=True)
class Detection(Group):
    heading = "Finding mentions in raw text"

    aliases: Annotated[bool, Option(help="Look for the KB's names and aliases.")] = True
    exclude: Annotated[
        list[str] | None, Option(metavar="STRING", help="An alias that is a common word. May be repeated.")
    ] = None
    proper_names: Annotated[
        bool, Option("--proper-names", help="Lower-case text matches only lower-case aliases.")
    ] = False
    detection_model: Annotated[
        str, Option(metavar="NAME_OR_FOLDER", show_default=False, help="A token-classification model.")
    ] = ""
    detection_type: Annotated[
        list[str] | None, Option(metavar="TYPE", help="Keep only this type of the model's. May be repeated.")
    ] = None

    def settings(self) -> DetectionSettings:
        if self.detection_type and not self.detection_model:
            raise InputError("--detection-type needs a model: add --detection-model.")
        return DetectionSettings(
            aliases=self.aliases,
            excluded=tuple(self.exclude or ()),
            model=self.detection_model,
            model_types=tuple(self.detection_type or ()),
            proper_names=self.proper_names,
        )
