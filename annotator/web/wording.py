"""The user's words for the names that `modeling` registers."""

from collections.abc import Iterable
from dataclasses import dataclass

from stop_words import LANGUAGE_MAPPING

from modeling.settings import LANGUAGES

WORDS = {
    "auto": ("Let Tightlink choose", "Recommended."),
    "cross-product": (
        "Spread over different contexts",
        "Covers the most pairs of context and description words.",
    ),
    "dense": ("Spread over different meanings", "Takes one mention from each group of similar ones."),
    "candidates": ("Spread over different entities", "Covers the most candidates."),
    "random": ("At random", "For comparison."),
    "tensor": ("Names, context and past answers", "Recommended. Works before the first answer."),
    "tensor-paper": ("Context only", "The model as published, for comparison."),
    "refined": ("A fine-tuned encoder", "Takes minutes to train, so labelling goes on with the first model."),
    "combined": ("Both together", "The first model and the fine-tuned encoder."),
    "scaled": ("As far as the labels bear it out", "Recommended."),
    "published": ("At full strength", "As published, for comparison. It favours long descriptions."),
    "off": ("Do not guess", "Uses only the pairs that labels have shown."),
    "cft": ("Also train with the name hidden", "Recommended. Counterfactual training."),
    "none": ("Do nothing about it", "For comparison."),
    "focal": ("Weigh hard mentions more", "Focal loss, for comparison."),
    "entity-masking": ("Always hide the name", "For comparison."),
    "cfi": ("Subtract what the name alone suggests", "Counterfactual inference, for comparison."),
    "overall": (
        "All mentions",
        "All mentions count, and “not in the knowledge base” is an answer like any other.",
    ),
    "in_kb": ("In the knowledge base", "Only mentions whose entity is in the knowledge base count."),
    "sha": (
        "Less obvious",
        "Only mentions whose most obvious candidate is wrong count (overshadowed, or Sha).",
    ),
    "top": ("Obvious", "Only mentions whose most obvious candidate is right count (Top)."),
}
PRESET_WORDS = {"auto": "To suit the machine", "cpu": "Light, for a CPU", "paper": "As published, for a GPU"}


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    note: str


def describe(names: Iterable[str]) -> list[Choice]:
    """A name without words of its own is shown as it is."""
    return [Choice(name, *WORDS.get(name, (name, ""))) for name in names]


def languages() -> list[tuple[str, str]]:
    """Codes and names, by name, with "other" last."""
    named = [(code, LANGUAGE_MAPPING.get(code, code).title()) for code in LANGUAGES]
    return sorted(named, key=lambda language: (language[0] not in LANGUAGE_MAPPING, language[1]))
