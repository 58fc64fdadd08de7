"""Finding mentions in raw text: the knowledge base's names and aliases, at word boundaries."""

from collections.abc import Iterable
from dataclasses import replace

from ahocorasick_rs import AhoCorasick, MatchKind

from modeling.records import Document, Entity, Mention
from modeling.text import WORD, unqualified, words

# Shorter names must match their case, or "US" and "IT" would be found in every sentence.
SHORTEST_CASELESS = 4


class Detector:
    def __init__(self, entities: Iterable[Entity]) -> None:
        self._spellings: dict[str, set[str]] = {}
        for entity in entities:
            for name in (entity.name, unqualified(entity.name), *entity.aliases):
                if key := _keyed(WORD.findall(name)):
                    self._spellings.setdefault(key, set()).add("".join(WORD.findall(name)))
        self._keys = list(self._spellings)
        self._automaton = AhoCorasick(self._keys, matchkind=MatchKind.Standard)

    def complete(self, documents: Iterable[Document]) -> list[Document]:
        """The documents, with mentions detected in those that came without any."""
        return [
            document
            if document.mentions is not None
            else replace(document, mentions=self.find(document.text))
            for document in documents
        ]

    def find(self, text: str) -> tuple[Mention, ...]:
        """The longest matches from left to right, which never overlap."""
        tokens = list(WORD.finditer(text))
        parts = [_keyed([token[0]]) for token in tokens]
        starting_at, ending_at, position = {}, {}, 0
        for number, part in enumerate(parts):
            starting_at[position] = number
            position += len(part)
            ending_at[position] = number
        found = []
        for pattern, start, end in self._automaton.find_matches_as_indexes("".join(parts), overlapping=True):
            first, last = starting_at[start], ending_at[end]
            spelling = "".join(token[0] for token in tokens[first : last + 1])
            caseless = len(spelling) >= SHORTEST_CASELESS
            if caseless or spelling in self._spellings[self._keys[pattern]]:
                found.append((tokens[first].start(), tokens[last].end()))
        mentions: list[Mention] = []
        for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
            if not mentions or start >= mentions[-1].end:
                mentions.append(Mention(start, end))
        return tuple(mentions)


def _keyed(tokens: list[str]) -> str:
    """Folded tokens in brackets, so that a match can only begin and end where a word does."""
    return "".join(f"[{''.join(words(token))}]" for token in tokens)
