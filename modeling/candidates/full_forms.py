"""What a short mention stands for, going by the rest of its document."""

import re
from collections import defaultdict

from modeling.records import Document
from modeling.text import fold

_DEFINITION = re.compile(r"\(\s*([A-Z][\w.-]{1,9})\s*\)")
LOOK_BACK = 200


def full_forms(document: Document) -> list[str]:
    """For each mention, its fuller name in this document, or itself.

    An abbreviation takes its definition, and one capitalised word takes the only longer name that it ends.
    A name with a lower-case word lends nothing: "Paris" is not short for "University of Paris".
    """
    surfaces, defined = document.surfaces, _abbreviations(document.text)
    ending_in: dict[str, dict[str, str]] = defaultdict(dict)
    for surface in set(surfaces):
        if len(parts := fold(surface).split()) > 1 and not any(word.islower() for word in surface.split()):
            spellings = ending_in[parts[-1]]
            spellings[fold(surface)] = max(surface, spellings.get(fold(surface), ""))
    forms = []
    for surface in surfaces:
        longer = ending_in.get(fold(surface), {}) if surface[:1].isupper() else {}
        inherited = next(iter(longer.values())) if len(longer) == 1 else surface
        forms.append(defined.get(surface) or defined.get(surface.removesuffix("s")) or inherited)
    return forms


def _abbreviations(text: str) -> dict[str, str]:
    """Definitions such as "tumour necrosis factor (TNF)", found by Schwartz and Hearst's rule."""
    defined: dict[str, str] = {}
    for match in _DEFINITION.finditer(text):
        letters = [letter for letter in match[1].lower() if letter.isalnum()]
        before = text[max(0, match.start() - LOOK_BACK) : match.start()].split()[-len(letters) - 3 :]
        for start in reversed(range(len(before))):
            phrase = " ".join(before[start:])
            rest = iter(phrase.lower())
            if phrase.lower()[0] == letters[0] and all(letter in rest for letter in letters):
                defined.setdefault(match[1], phrase)
                break
    return defined
