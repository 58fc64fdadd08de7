"""What a project has decided about finding mentions in raw text, and how its labels change that."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from modeling.errors import InputError
from modeling.records import Document
from modeling.text import fold

# Shorter names must match their case, or "US" and "IT" would be found in every sentence.
SHORTEST_CASELESS = 4
# With this many linked mentions and hardly any in lower case, the entities are taken to have proper names.
ENOUGH_LINKED = 30
LOWER_CASE_SHARE = 0.02


@dataclass(frozen=True)
class DetectionSettings:
    """The admin's choices, to which `taught_by` adds `linked`, `rejected` and perhaps `proper_names`.

    `model` is a token-classification model, as a hub name or a folder, and `model_types` are those of its
    types to keep, or all if empty. With `proper_names`, lower-case text matches only lower-case aliases.
    """

    aliases: bool = True
    excluded: tuple[str, ...] = ()
    model: str = ""
    model_types: tuple[str, ...] = ()
    linked: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    proper_names: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, type(field.default)) or (
                isinstance(value, tuple) and not all(isinstance(text, str) for text in value)
            ):
                raise InputError(f"The detection setting {field.name!r} cannot be {value!r:.60}.")

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`. A missing key takes its default."""
        if unknown := sorted(stored.keys() - {field.name for field in fields(cls)}):
            raise InputError(f"There is no detection setting {unknown[0]!r}.")
        values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
        return cls(**values)

    def taught_by(self, documents: Iterable[Document]) -> Self:
        """These settings with what the labels of pool documents teach, in place of any earlier strings.

        A string is dropped if it was rejected more often than it was called a mention. Lower case is
        counted apart, so that rejecting "turkey" does not lose "Turkey".
        """
        linked: Counter[str] = Counter()
        rejected: set[str] = set()
        balance: Counter[tuple[str, bool]] = Counter()
        for document in documents:
            for mention, surface in zip(document.mentions or (), document.surfaces, strict=True):
                if document.role != "pool" or mention.label is None:
                    continue
                string = " ".join(surface.split())
                balance[cased(string)] += -1 if mention.label.rejected else 1
                if mention.label.rejected:
                    rejected.add(string)
                elif mention.label.entities:
                    linked[string] += 1
        rejected = {string for string in rejected if balance[cased(string)] < 0}
        # What is no mention with a capital is none without, unless an expert has said that it is.
        rejected |= {string.lower() for string in rejected if cased(string.lower()) not in balance}
        lower_case = sum(count for string, count in linked.items() if string.islower())
        capitalised = linked.total() >= ENOUGH_LINKED and lower_case <= LOWER_CASE_SHARE * linked.total()
        return replace(
            self,
            linked=tuple(sorted(string for string in linked if balance[cased(string)] >= 0)),
            rejected=tuple(sorted(rejected)),
            proper_names=self.proper_names or capitalised,
        )


def cased(string: str) -> tuple[str, bool]:
    """What a rejection applies to: the string, in lower case or not."""
    return identity(string), string.islower()


def identity(string: str) -> str:
    """What an exclusion applies to: the folded string, except that "US" is not "us" or "Us"."""
    folded = fold(string)
    return folded.upper() if len(folded) < SHORTEST_CASELESS and string.isupper() else folded
