"""Retrieving candidates for strings: by alias, by the words of descriptions, and by meaning."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from modeling.arrays import Floats, Ints, best_columns, blocks, owners_of
from modeling.features.embeddings import EntityVectors
from modeling.kb import KnowledgeBase
from modeling.sparse import Sparse, weighted
from modeling.text import fold

NAMESAKES = 80
BY_TRIGRAMS = 30
BY_WORDS = 15
BY_MEANING = 20
FAMOUS = 6
# The cosine that a famous entity is granted for each unit of log popularity: "French" must find France
# among a hundred villages called French Something.
FAME_BONUS = 0.04
SCORES_PER_BLOCK = 10_000_000


class Retriever:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def is_alias(self, text: str) -> bool:
        return "".join(self._kb.language.stems(fold(text).split())) in self._lookups[0]

    def by_spelling(self, texts: Sequence[str]) -> list[Ints]:
        """For each text, the entities with an alias like it or its words in their description."""
        if not texts:
            return []
        kb, index = self._kb, self._kb.alias_index
        strings = index.strings(texts)
        by_stems, by_initials = self._lookups
        trigram_columns, stem_columns, description_columns = self._columns
        description_query = weighted(strings.stems, kb.stem_weights, 2)
        sources = [
            [by_stems.get(stemmed, [])[:NAMESAKES] for stemmed in strings.stemmed],
            [by_initials.get(folded, [])[:FAMOUS] for folded in strings.folded],
            [
                index.owners[a]
                for a in _nearest(index.trigram_vectors_of(strings), trigram_columns, BY_TRIGRAMS)
            ],
            [index.owners[a] for a in _nearest(index.stem_vectors_of(strings), stem_columns, BY_WORDS)],
            _nearest(description_query, description_columns, BY_WORDS),
        ]
        return [np.unique(np.concatenate(found)).astype(np.int64) for found in zip(*sources, strict=True)]

    def by_meaning(self, queries: Floats, vectors: EntityVectors) -> list[Ints]:
        """For each query vector, the entities with the nearest name, alias or passage."""
        fame = FAME_BONUS * self._kb.popularity
        alias_owners, passage_owners = owners_of(vectors.alias_offsets), owners_of(vectors.passage_offsets)
        found: list[Ints] = []
        for block in blocks(len(queries), SCORES_PER_BLOCK // len(self._kb)):
            names, profiles = queries[block] @ vectors.names.T, queries[block] @ vectors.profiles.T
            lists = [
                best_columns(names, BY_MEANING),
                best_columns(profiles, BY_MEANING),
                alias_owners[best_columns(queries[block] @ vectors.aliases.T, BY_MEANING // 2)],
                passage_owners[best_columns(queries[block] @ vectors.passages.T, BY_MEANING // 2)],
            ]
            if fame.any():
                lists.append(best_columns(np.maximum(names, profiles) + fame, FAMOUS))
            found += list(np.hstack(lists))
        return found

    @cached_property
    def _lookups(self) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
        """Entities by the stems and by the initials of their aliases, the most popular first."""
        index = self._kb.alias_index
        by_stems: dict[str, list[int]] = defaultdict(list)
        by_initials: dict[str, list[int]] = defaultdict(list)
        for alias in np.argsort(-self._kb.popularity[index.owners], kind="stable").tolist():
            entity = int(index.owners[alias])
            for group in by_stems[index.aliases.stemmed[alias]], by_initials[index.aliases.initials[alias]]:
                if entity not in group[-1:]:
                    group.append(entity)
        return by_stems, by_initials

    @cached_property
    def _columns(self) -> list[Sparse]:
        index = self._kb.alias_index
        return [
            csr_matrix(rows.T) for rows in (index.trigram_vectors, index.stem_vectors, self._kb.stem_vectors)
        ]


def _nearest(queries: Sparse, columns: Sparse, count: int) -> list[Ints]:
    top = sp_matmul_topn(csr_matrix(queries), columns, top_n=count)
    return np.split(top.indices, top.indptr[1:-1])
