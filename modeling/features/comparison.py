"""The dense features of a mention and a candidate that need no label."""

from functools import cached_property

import numpy as np

from modeling.arrays import Floats, Ints, blocks, gather, list_max, owners_of, unit
from modeling.features.embeddings import EntityVectors
from modeling.features.examples import Company, Pairs, Surroundings, Views
from modeling.kb import KnowledgeBase
from modeling.sparse import Sparse, row_dots, sampled, weighted

SMALLEST_PRIOR = 1e-4
PAIRS_PER_BLOCK = 512


class Comparison:
    def __init__(self, kb: KnowledgeBase, vectors: EntityVectors) -> None:
        self.kb = kb
        self.vectors = vectors

    @cached_property
    def centred_profiles(self) -> Floats:
        """(entities, size): what sets each entity apart from the KB's average."""
        return unit(self.vectors.profiles - self.vectors.profiles.mean(axis=0))

    def local(self, views: Views, around: Surroundings, pairs: Pairs, priors: Floats) -> dict[str, Floats]:
        """`priors` is NaN for a candidate that was not given."""
        features = {
            **self._of_strings(views, around, pairs),
            **self._of_words(around, pairs),
            **self._of_vectors(views, pairs),
            **{name: values[pairs.entities] for name, values in self.kb.prominence.items()},
            "prior": np.nan_to_num(priors),
            "log_prior": np.log(np.nan_to_num(priors) + SMALLEST_PRIOR) / 3,
            "not_given": np.isnan(priors),
        }
        features["popular_namesake"] = features["popularity"] * features["same_stems"]
        # What the passage adds to the bare string, which is all that can tell namesakes apart.
        features["mention_shift"] = features["mention_profile"] - features["string_profile"]
        return {name: values.astype(np.float32) for name, values in features.items()}

    def coherence(self, company: Company, pairs: Pairs) -> dict[str, Floats]:
        rows, entities = pairs.rows, pairs.entities
        names = self.kb.alias_index.name_stem_shares
        vector, neighbours = pair_dots(
            [company.vector, company.neighbours_vector], rows, self.centred_profiles, entities
        )
        return {
            "company_entity": sampled(company.entities, rows, entities),
            "company_words": row_dots(company.words, rows, self._stem_shares, entities),
            "company_rare_words": np.log1p(row_dots(company.words, rows, self._rare_beyond_name, entities)),
            "named_by_company": row_dots(company.words, rows, names, entities),
            "named_by_kin": row_dots(company.kin_words, rows, names, entities),
            "shared_words": np.log1p(row_dots(company.shared_words, rows, self._rare_beyond_name, entities)),
            "shared_context": pair_dots([company.shared_vector], rows, self.vectors.profiles, entities)[0],
            "company_vector": vector,
            "neighbours_vector": neighbours,
        }

    def _of_strings(self, views: Views, around: Surroundings, pairs: Pairs) -> dict[str, Floats]:
        """Computed once for each distinct string and entity."""
        kb, index, vectors = self.kb, self.kb.alias_index, self.vectors
        keys = around.query + "\0" + around.full_form
        _, examples, numbers = np.unique(keys, return_index=True, return_inverse=True)
        distinct, spread = np.unique(numbers[pairs.rows] * len(kb) + pairs.entities, return_inverse=True)
        rows, entities = np.divmod(distinct, len(kb))
        strings = index.strings(list(around.query[examples]))
        features = index.compare(strings, rows, entities)

        longer = np.flatnonzero(around.full_form[examples] != around.query[examples])
        affected = np.isin(rows, longer)
        full_forms = index.strings(list(around.full_form[examples[longer]]))
        features["full_form"] = np.zeros(len(rows), np.float32)
        features["full_form"][affected] = (
            index.similarity(full_forms, np.searchsorted(longer, rows[affected]), entities[affected]) ** 2
        )

        queries = views.string_vector[examples]
        (name,) = pair_dots([queries], rows, vectors.names, entities)
        (profile,) = pair_dots([queries], rows, vectors.profiles, entities)
        alias = np.maximum(name, _best_dot(queries, rows, vectors.aliases, vectors.alias_offsets, entities))
        passage = _best_dot(queries, rows, vectors.passages, vectors.passage_offsets, entities)
        described = row_dots(kb.stem_vectors, entities, weighted(strings.stems, kb.stem_weights, 2), rows)
        features |= {
            "string_description_words": described,
            "string_name": name,
            "string_alias": alias,
            "string_profile": profile,
            "string_passage": np.maximum(profile, passage),
        }
        return {name: values[spread] for name, values in features.items()}

    def _of_words(self, around: Surroundings, pairs: Pairs) -> dict[str, Floats]:
        rows, entities = pairs.rows, pairs.entities
        names, rare = self.kb.alias_index.name_stem_shares, self._rare_beyond_name
        return {
            "adjacent_words": row_dots(rare, entities, around.adjacent_words, rows),
            "near_words": np.log1p(row_dots(rare, entities, around.near_words, rows)),
            "document_words": row_dots(around.section_words, rows, self._stem_shares, entities),
            "document_rare_words": np.log1p(row_dots(around.section_words, rows, rare, entities)),
            "name_in_document": row_dots(around.section_words, rows, names, entities),
        }

    def _of_vectors(self, views: Views, pairs: Pairs) -> dict[str, Floats]:
        vectors = [views.mention_vector, views.context_vector, views.document_vector]
        dots = pair_dots(vectors, pairs.rows, self.vectors.profiles, pairs.entities)
        return dict(zip(["mention_profile", "context_profile", "document_profile"], dots, strict=True))

    @cached_property
    def _stem_shares(self) -> Sparse:
        return weighted(self.kb.stems, self.kb.stem_weights, 1)

    @cached_property
    def _rare_beyond_name(self) -> Sparse:
        """Each description's stems, weighted from 0 for the commonest to 1 for one that no other has."""
        weights, stems = self.kb.stem_weights, self.kb.stems_beyond_name
        return stems.multiply(weights / weights.max()).tocsr().sorted_indices()


def pair_dots(lefts: list[Floats], left_rows: Ints, right: Floats, right_rows: Ints) -> Floats:
    """`left[left_rows[k]] . right[right_rows[k]]` for each left and k, in blocks that fit the CPU's cache."""
    dots = np.zeros((len(lefts), len(left_rows)), np.float32)
    for block in blocks(len(left_rows) if right.shape[1] else 0, PAIRS_PER_BLOCK):
        gathered = right[right_rows[block]]
        for number, left in enumerate(lefts):
            dots[number, block] = np.vecdot(left[left_rows[block]], gathered)
    return dots


def _best_dot(queries: Floats, rows: Ints, views: Floats, view_offsets: Ints, entities: Ints) -> Floats:
    positions, offsets = gather(view_offsets, entities)
    return list_max(pair_dots([queries], rows[owners_of(offsets)], views, positions)[0], offsets)
