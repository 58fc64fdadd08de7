"""A knowledge base, with the indexes over it that are built when first needed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from ahocorasick_rs import AhoCorasick

from modeling.arrays import Floats
from modeling.candidates.aliases import AliasIndex
from modeling.errors import InputError
from modeling.records import Entity
from modeling.sparse import Sparse, hashed, indexed, inverse_frequencies, vocabulary_of, weighted
from modeling.text import Language, words

DESCRIPTION_WORDS = 30
SEARCHED_WORDS = 300


class KnowledgeBase:
    """Arrays here and elsewhere refer to an entity by its position in `entities`."""

    def __init__(self, entities: Sequence[Entity], language: str = "en") -> None:
        self.entities = tuple(entities)
        self.language = Language(language)
        self._positions = {entity.id: position for position, entity in enumerate(self.entities)}

    def __len__(self) -> int:
        return len(self.entities)

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __contains__(self, entity_id: object) -> bool:
        return entity_id in self._positions

    def position(self, entity_id: str) -> int:
        try:
            return self._positions[entity_id]
        except KeyError:
            raise InputError(f"The entity {entity_id!r} is not in the knowledge base.") from None

    @cached_property
    def alias_index(self) -> AliasIndex:
        return AliasIndex(self.entities, self.language)

    @property
    def description_words(self) -> Sparse:
        """The paper's s(e), (entities, words)."""
        return self._description_index[0]

    @property
    def description_vocabulary(self) -> dict[str, int]:
        """The column of each word in `description_words`."""
        return self._description_index[1]

    @cached_property
    def _description_index(self) -> tuple[Sparse, dict[str, int]]:
        """A type is one word, and with no description the name serves."""
        bags = []
        for entity, described in zip(self.entities, self._described, strict=True):
            content = self.language.content(described[:DESCRIPTION_WORDS] or words(entity.name))
            bags.append([*content, *(f"type:{name}" for name in entity.types)])
        vocabulary = vocabulary_of(bags)
        return indexed(bags, vocabulary), vocabulary

    @cached_property
    def stems(self) -> Sparse:
        """The hashed stems of each entity's name and description."""
        return hashed(
            self.language.stems(self.language.content(words(entity.name) + described))
            for entity, described in zip(self.entities, self._described, strict=True)
        )

    @cached_property
    def stems_beyond_name(self) -> Sparse:
        return self.stems - self.stems.multiply(self.alias_index.name_stem_shares.sign())

    @cached_property
    def stem_weights(self) -> Floats:
        return inverse_frequencies(self.stems)

    @cached_property
    def stem_vectors(self) -> Sparse:
        return weighted(self.stems, self.stem_weights, 2)

    @cached_property
    def popularity(self) -> Floats:
        """log(1 + popularity), where an entity without one counts as the median of those with one."""
        given = np.array([np.nan if e.popularity is None else e.popularity for e in self.entities], float)
        logs = np.log1p(np.maximum(given, 0))
        return np.nan_to_num(logs, nan=0 if np.isnan(logs).all() else np.nanmedian(logs)).astype(np.float32)

    @cached_property
    def prominence(self) -> dict[str, Floats]:
        """Features of the entity alone: signs that it is often written about."""
        index = self.alias_index
        return {
            "popularity": (self.popularity - np.median(self.popularity)) / 10,
            "popularity_unknown": np.array([e.popularity is None for e in self.entities], np.float32),
            "alias_count": np.log(np.diff(index.offsets)) / 3,
            "description_length": np.log1p(np.diff(self.stems.indptr)) / 3,
            "name_length": np.log1p(np.diff(index.name_stem_shares.indptr)),
            "cited": np.log1p(self._citations()) / 3,
        }

    @cached_property
    def _described(self) -> list[list[str]]:
        return [words(entity.description)[:SEARCHED_WORDS] for entity in self.entities]

    def _citations(self) -> Floats:
        """How many other entities' descriptions hold each entity's name, shared among its namesakes."""
        index = self.alias_index
        names = [f" {name} " for name in index.aliases.folded[index.offsets[:-1]]]
        namesakes = Counter(names)
        automaton = AhoCorasick(list(namesakes))
        counts: Counter[str] = Counter()
        for name, described in zip(names, self._described, strict=True):
            found = automaton.find_matches_as_strings(f" {' '.join(described)} ", overlapping=True)
            counts.update(set(found) - {name})
        return np.array([counts[name] / namesakes[name] for name in names], np.float32)
