"""The arguments and options that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from modeling.settings import ALL_MODELS, COMPLETIONS, DEBIASING, PRESETS, STRATEGIES, Settings
from tightlink.cli.groups import Group

DEFAULTS = Settings()
_DOCUMENTS = "A file, a zip or a folder of documents."

BundlePath = Annotated[Path, Argument(metavar="BUNDLE", help="An exported linker, as a folder or a zip.")]
DocumentsPath = Annotated[Path, Argument(metavar="DOCS", help=_DOCUMENTS)]
Kb = Annotated[Path, Option("--kb", metavar="KB", help="A table, an ontology or JSON Lines.")]
Documents = Annotated[Path, Option("--documents", metavar="DOCS", help=_DOCUMENTS)]
Model = Annotated[str, Option(metavar="|".join(ALL_MODELS), help="The model to train.")]
Strategy = Annotated[str, Option(metavar="|".join(STRATEGIES), help="How mentions are chosen.")]
BundleEncoder = Annotated[
    str,
    Option(metavar="NAME_OR_FOLDER", show_default=False, help="Where the encoder is, if it was left out."),
]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the encoder runs.")]
Seed = Annotated[int, Option(metavar="K", help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]


@dataclass(frozen=True)
class Training(Group):
    heading = "Training"

    completion: Annotated[str, Option(metavar="|".join(COMPLETIONS), help="Attention completion.")] = (
        DEFAULTS.completion
    )
    debias: Annotated[
        str, Option(metavar="|".join(DEBIASING), help="How fine-tuning is made to read the context.")
    ] = DEFAULTS.debias
    preset: Annotated[
        str, Option(metavar="|".join(PRESETS), help="What is fine-tuned; auto is paper on a GPU.")
    ] = DEFAULTS.preset
    encoder: Annotated[
        str,
        Option(
            metavar="NAME_OR_FOLDER", show_default=False, help="A transformer; the default suits --language."
        ),
    ] = DEFAULTS.encoder
    language: Annotated[
        str, Option(metavar="CODE", help="Sets the stop words, stems and default encoder.")
    ] = DEFAULTS.language
    device: Device = DEFAULTS.device
    retrieve: Annotated[
        bool, Option("--retrieve", help="Add retrieved candidates to those in the documents.")
    ] = False

    def settings(self, model: str, strategy: str = DEFAULTS.strategy, seed: int = DEFAULTS.seed) -> Settings:
        return Settings(model=model, strategy=strategy, seed=seed, **asdict(self))
