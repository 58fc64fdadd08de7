"""The choices that a user makes, the same on the command line and in a project."""

from dataclasses import dataclass, replace

from stop_words import LANGUAGE_MAPPING

from modeling.errors import InputError

# These retrain in seconds, and so can follow the answers as they come. The others take minutes.
MODELS = ("tensor", "tensor-paper")
FINE_TUNED_MODELS = ("refined", "combined")
ALL_MODELS = MODELS + FINE_TUNED_MODELS
STRATEGIES = ("auto", "cross-product", "dense", "candidates", "random")
COMPLETIONS = ("scaled", "published", "off")
DEBIASING = ("cft", "none", "focal", "entity-masking", "cfi")
PRESETS = ("cpu", "paper", "auto")
LANGUAGES = (*sorted(LANGUAGE_MAPPING), "other")

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Settings:
    """`encoder` is a hub name or a folder, and when empty follows the language.

    `retrieve` adds retrieved candidates to those that came with the documents. `debias` and `preset` are
    for fine-tuning, and the preset `auto` is `paper` on a GPU and `cpu` elsewhere.
    """

    model: str = MODELS[0]
    strategy: str = STRATEGIES[0]
    completion: str = COMPLETIONS[0]
    encoder: str = ""
    language: str = "en"
    device: str = "auto"
    retrieve: bool = False
    seed: int = 0
    debias: str = DEBIASING[0]
    preset: str = PRESETS[0]

    def __post_init__(self) -> None:
        choices = {
            "model": ALL_MODELS,
            "debias": DEBIASING,
            "preset": PRESETS,
            "strategy": STRATEGIES,
            "completion": COMPLETIONS,
            "language": LANGUAGES,
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"The {name} {getattr(self, name)!r} is not one of {', '.join(allowed)}.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be between 0 and {2**32 - 1}.")

    @property
    def fine_tuned(self) -> bool:
        return self.model in FINE_TUNED_MODELS

    @property
    def while_labelling(self) -> "Settings":
        """The settings of the model that follows the answers and chooses the next mentions."""
        return replace(self, model="tensor") if self.fine_tuned else self

    @property
    def encoder_name(self) -> str:
        return self.encoder or (ENGLISH_ENCODER if self.language == "en" else MULTILINGUAL_ENCODER)
