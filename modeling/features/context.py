"""Reading a mention's surroundings out of its document."""

from collections.abc import Sequence
from dataclasses import dataclass

from modeling.records import Document
from modeling.text import Language, words

CONTEXT_WORDS = 15
ADJACENT_WORDS = 4
# Enough characters to hold the context words, without folding the whole document for each mention.
WINDOW_CHARACTERS = 200
# In a long document, only this much text around a mention counts as "its document".
SECTION_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Context:
    """`words` is the paper's s(mc). The other bags hold stems."""

    words: tuple[str, ...]
    adjacent: Sequence[str]
    near: Sequence[str]
    section: int


def context_of(text: str, start: int, end: int, language: Language) -> Context:
    before = words(text[max(0, start - WINDOW_CHARACTERS) : start])[-CONTEXT_WORDS:]
    after = words(text[end : end + WINDOW_CHARACTERS])[:CONTEXT_WORDS]
    content = sorted(set(language.content(before + after)))
    adjacent = language.content(before[-ADJACENT_WORDS:] + after[:ADJACENT_WORDS])
    return Context(tuple(content), language.stems(adjacent), language.stems(content), start // _width(text))


def section_stems(document: Document, section: int, language: Language) -> list[str]:
    width = _width(document.text)
    found = set(words(document.text[section * width : (section + 1) * width]))
    return language.stems(language.content(list(found)))


def _width(text: str) -> int:
    """Sections are equal, so that the last one is not a scrap."""
    return len(text) // (len(text) // SECTION_CHARACTERS + 1) + 1
