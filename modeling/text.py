"""Folding and splitting text, so that case, accents, hyphens and plurals hide nothing."""

import unicodedata
from functools import cache

import regex
import Stemmer
from stop_words import LANGUAGE_MAPPING, get_stop_words

_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_DOTTED_INITIAL = regex.compile(r"(?<=\b\p{L})\.(?=\p{L}\b)")
_QUALIFIER = regex.compile(r"\s*\([^()]*\)$")
# Scripts written without spaces give one word a character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"(?V1)[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+")


def words(text: str) -> list[str]:
    """The folded words of a text. Dotted initials are one word: "U.S." gives "us"."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    if "." in text:
        text = _DOTTED_INITIAL.sub("", text)
    return WORD.findall(text.casefold())


def fold(text: str) -> str:
    """The text as it is compared. One made of symbols alone is kept, so that it still matches itself."""
    return " ".join(words(text)) or text.strip()


def unqualified(name: str) -> str:
    """A name as running text has it: "Mercury (planet)" gives "Mercury"."""
    return _QUALIFIER.sub("", name) or name


class Language:
    """Stop words and stems. A language for which the libraries have none goes without."""

    def __init__(self, code: str) -> None:
        self.stop_words = _stop_words(code)
        name = LANGUAGE_MAPPING.get(code)
        self._stemmer = Stemmer.Stemmer(name) if name in Stemmer.algorithms() else None

    def content(self, folded_words: list[str]) -> list[str]:
        return [word for word in folded_words if word not in self.stop_words]

    def stems(self, folded_words: list[str]) -> list[str]:
        return self._stemmer.stemWords(folded_words) if self._stemmer else folded_words

    def head(self, folded_words: list[str]) -> list[str]:
        """The stem that a phrase is about, guessed as the last before a stop word: "milk of goats"."""
        for word, following in zip(folded_words, [*folded_words[1:], None], strict=False):
            if word not in self.stop_words and (following is None or following in self.stop_words):
                return self.stems([word])
        return []


@cache
def _stop_words(code: str) -> frozenset[str]:
    if code == "en":
        # The stop-words package's English list holds content words such as "world" and "state".
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return ENGLISH_STOP_WORDS
    listed = get_stop_words(code) if code in LANGUAGE_MAPPING else []
    return frozenset(fold(word) for word in listed)
