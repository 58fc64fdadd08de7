"""Comparing mention strings with the names and aliases of a knowledge base."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Ints, gather, list_max, offsets_of, owners_of
from modeling.records import Entity
from modeling.sparse import Sparse, hashed, inverse_frequencies, row_dots, weighted
from modeling.text import Language, fold, unqualified

SHORTEST_PREFIX = 3
_CODE = re.compile(r"[A-Z]+[-:]?\d[\d.-]{2,}")


@dataclass(frozen=True)
class Strings:
    """Some strings, in each of the forms that they are compared in."""

    written: np.ndarray
    folded: np.ndarray
    stemmed: np.ndarray
    initials: np.ndarray
    trigrams: Sparse
    stems: Sparse
    heads: Sparse


class AliasIndex:
    """`aliases` is a ragged list for each entity, whose first member is its name."""

    def __init__(self, entities: Sequence[Entity], language: Language) -> None:
        self._language = language
        names = [list(dict.fromkeys([e.name, unqualified(e.name), *e.aliases, *_code(e)])) for e in entities]
        self.offsets = offsets_of(map(len, names))
        self.owners = owners_of(self.offsets)
        self.aliases = self.strings([name for group in names for name in group])
        self._trigram_weights = inverse_frequencies(self.aliases.trigrams)
        self._stem_weights = inverse_frequencies(self.aliases.stems)
        self.trigram_vectors = self.trigram_vectors_of(self.aliases)
        self.stem_vectors = self.stem_vectors_of(self.aliases)
        self._stem_shares = weighted(self.aliases.stems, self._stem_weights, 1)
        self.name_stem_shares = self._stem_shares[self.offsets[:-1]]

    def strings(self, texts: Sequence[str]) -> Strings:
        language = self._language
        folded = [fold(text) for text in texts]
        split = [text.split() for text in folded]
        content = [language.content(parts) or parts for parts in split]
        return Strings(
            written=np.array(texts, object),
            folded=np.array(folded, object),
            stemmed=np.array(["".join(language.stems(parts)) for parts in split], object),
            initials=np.array(["".join(w[0] for w in ws) if len(ws) > 1 else "" for ws in content], object),
            trigrams=hashed(map(trigrams, folded)),
            stems=hashed(map(language.stems, content)),
            heads=hashed(map(language.head, split)),
        )

    def trigram_vectors_of(self, strings: Strings) -> Sparse:
        return weighted(strings.trigrams, self._trigram_weights, 2)

    def stem_vectors_of(self, strings: Strings) -> Sparse:
        return weighted(strings.stems, self._stem_weights, 2)

    def similarity(self, strings: Strings, rows: Ints, entities: Ints) -> Floats:
        """Trigram cosine of string `rows[k]` with the nearest alias of `entities[k]`."""
        aliases, offsets = gather(self.offsets, entities)
        query = self.trigram_vectors_of(strings)
        return list_max(row_dots(query, rows[owners_of(offsets)], self.trigram_vectors, aliases), offsets)

    def compare(self, strings: Strings, rows: Ints, entities: Ints) -> dict[str, Floats]:
        """Features of string `rows[k]` and `entities[k]`, each at the alias that suits it best."""
        aliases, offsets = gather(self.offsets, entities)
        asked, known = rows[owners_of(offsets)], self.aliases
        mine, theirs = strings.folded[asked], known.folded[aliases]
        exact = mine == theirs
        cosines = row_dots(self.trigram_vectors_of(strings), asked, self.trigram_vectors, aliases)
        begins = [len(a) >= SHORTEST_PREFIX and b.startswith(a) for a, b in zip(mine, theirs, strict=True)]
        shares = weighted(strings.stems, self._stem_weights, 1)
        covered = row_dots(strings.stems, asked, self._stem_shares, aliases)
        same_stems = strings.stemmed[asked] == known.stemmed[aliases]
        same_head = row_dots(strings.heads, asked, known.heads, aliases)
        by_alias = {
            "similarity": np.maximum(cosines, same_stems),
            "exact_alias": exact,
            "same_spelling": strings.written[asked] == known.written[aliases],
            "same_stems": same_stems,
            "initials": mine == known.initials[aliases],
            "prefix": np.array(begins, bool),
            "string_words_in_alias": row_dots(shares, asked, known.stems, aliases),
            "alias_words_in_string": covered,
            "alias_inside_string": covered > 0.999,
            "same_head": same_head,
            "alias_heads_string": same_head * (covered > 0.999),
        }
        features = {name: list_max(values.astype(np.float32), offsets) for name, values in by_alias.items()}
        return features | {"name_similarity": cosines[offsets[:-1]], "exact_name": exact[offsets[:-1]]}


def _code(entity: Entity) -> list[str]:
    """An id such as T1053 or E11.9, which writers use as a name."""
    return [entity.id] if _CODE.fullmatch(entity.id) else []


def trigrams(folded: str) -> list[str]:
    padded = f" {folded} "
    return [padded[start : start + 3] for start in range(len(folded))]
