"""Finding known names in a text, at word boundaries, whatever their accents, hyphens and mostly case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import regex
from ahocorasick_rs import AhoCorasick

from modeling.candidates.detection_settings import SHORTEST_CASELESS
from modeling.text import WORD, words

# What ends a phrase. A full stop after a short word may be an abbreviation's, as in "St. Louis".
_BREAK = regex.compile(r"[,;:!?，。；、]|(?<=\p{L}{5})\.(?=\s)|\n(?=[ \t\r]*\n)")
# Marks that belong to a name although they are outside its words: ".NET", "C++", "Calif.", "Mercury (god)".
_MARKS = regex.compile(r"(?s)([.#@]?).*?([.+#)]*)")
_INITIALS = regex.compile(r"(?:\p{Lu}\.?){2,3}")


class NameMatcher:
    def __init__(self, names: Iterable[str], *, proper_names: bool = False) -> None:
        self._proper_names = proper_names
        spellings: dict[str, set[str]] = defaultdict(set)
        for name in {spelling for given in names for spelling in _spellings(given.strip())}:
            if key := "".join(map(_keyed, WORD.findall(name))):
                spellings[key].add(name)
        self._spellings = list(spellings.values())
        self._automaton = AhoCorasick(list(spellings))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Every match, overlapping ones too."""
        tokens = list(WORD.finditer(text))
        parts = list(map(cache(_keyed), (token[0] for token in tokens)))
        starts, ends, position = {}, {}, 0
        for token, part in zip(tokens, parts, strict=True):
            starts[position] = token.start()
            position += len(part)
            ends[position] = token.end()
        for pattern, first, last in self._automaton.find_matches_as_indexes("".join(parts), overlapping=True):
            start, end, names = starts[first], ends[last], self._spellings[pattern]
            for name in names:
                if self._fits(name, text[start:end]) and (span := _marked(name, names, text, start, end)):
                    yield span

    def _fits(self, name: str, written: str) -> bool:
        if self._proper_names and written.islower() and not name.islower():
            return False
        letters = "".join(WORD.findall(written))
        if len(letters) < SHORTEST_CASELESS and letters != "".join(WORD.findall(name)):
            return False
        return all(mark in name for mark in _BREAK.findall(written))


def _spellings(name: str) -> list[str]:
    """Initials are written with and without dots: "US" and "U.S."."""
    if not _INITIALS.fullmatch(name):
        return [name]
    letters = name.replace(".", "")
    return [name, letters, ".".join(letters) + "."]


def _marked(name: str, namesakes: set[str], text: str, start: int, end: int) -> tuple[int, int] | None:
    """The span with the name's outer marks if the text has them. A short name needs them: "C" is no "C++"."""
    before, after = _MARKS.fullmatch(name).groups()
    sentence_stop = after == "." and name.count(".") == 1 and name[:-1] in namesakes
    if text.endswith(before, 0, start) and text.startswith(after, end) and not sentence_stop:
        return start - len(before), end + len(after)
    return (start, end) if end - start >= SHORTEST_CASELESS or before + after == after == "." else None


def _keyed(token: str) -> str:
    """A folded token in brackets, so that a match can only begin and end where a word does."""
    return f"[{''.join(words(token))}]"
