"""From documents to examples: candidates, then their features, then the document's view of them."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from modeling.arrays import Floats, Ints, list_ranks, list_softmax, offsets_of
from modeling.candidates.full_forms import full_forms
from modeling.candidates.retrieval import Retriever
from modeling.features.coherence import company_of
from modeling.features.comparison import Comparison
from modeling.features.context import context_of, section_stems
from modeling.features.embeddings import Embeddings, EntityVectors
from modeling.features.examples import Examples, Pairs, Surroundings, Views
from modeling.features.tables import objects
from modeling.features.weights import GIVEN, MATCHED, STARTING_WEIGHTS, UNMATCHED, StartingWeights
from modeling.kb import KnowledgeBase
from modeling.progress import Progress
from modeling.records import Candidate, Document, Mention
from modeling.sparse import hashed
from modeling.text import fold

RETRIEVED_CANDIDATES = 40
COHERENCE_ROUNDS = 2

Vectorizer = Callable[[Sequence[Document], list[str]], list[Floats]]


class Featurizer:
    """Without embeddings every vector has size 0, which leaves the lexical features and changes no code.

    `retrieve` adds retrieved candidates to given ones.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        embeddings: Embeddings | None,
        *,
        retrieve: bool = False,
        weights: StartingWeights = STARTING_WEIGHTS,
        entity_vectors: EntityVectors | None = None,
    ) -> None:
        self.kb = kb
        self.embeddings = embeddings
        self.weights = weights
        self._always_retrieve = retrieve
        self._entity_vectors = entity_vectors
        self._kb_encoded = entity_vectors is not None

    @cached_property
    def comparison(self) -> Comparison:
        if self.embeddings is None:
            none, offsets = np.zeros((len(self.kb), 0), np.float32), np.zeros(len(self.kb) + 1, np.int64)
            return Comparison(self.kb, EntityVectors(none, none, none[:0], offsets, none[:0], offsets))
        return Comparison(self.kb, self._entity_vectors or self.embeddings.entities(self.kb))

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.kb)

    @cached_property
    def no_examples(self) -> Examples:
        """What a model with no labels trains on: no rows, but every column and vector size in place."""
        one = np.zeros((1, self.comparison.vectors.names.shape[1]), np.float32)
        document = Document("", "a", (Mention(0, 1, candidates=()),))
        return self._examples([document], lambda *_: [one] * 4)[np.zeros(0, np.int64)]

    def encode(self, documents: Sequence[Document], progress: Progress) -> None:
        """Do the slow part of `examples` ahead of it and with progress, where a cache can hold it."""
        if self.embeddings and self.embeddings.cached:
            self.embeddings.warm(None if self._kb_encoded else self.kb, documents, progress=progress)
            self._kb_encoded = True

    def examples(self, documents: Sequence[Document]) -> Examples:
        """An example for each mention, in order. Each document must have at least one."""
        return self._examples(documents, self._vectors)

    def _examples(self, documents: Sequence[Document], vectors: Vectorizer) -> Examples:
        views, around = self._read(documents, vectors)
        pairs, priors = self._candidates(documents, views, around)
        pairs = pairs.having(self.comparison.local(views, around, pairs, priors))
        scores = self.weights.scores(pairs.features, around.kind[pairs.rows])

        # Given candidates all stay, in their order; the best retrieved ones follow them.
        ranks = list_ranks(np.where(np.isnan(priors), scores, np.inf), pairs.offsets)
        given = np.bincount(pairs.rows, ~np.isnan(priors), len(views))
        order = np.lexsort((ranks, pairs.rows))
        kept = order[(ranks < given[pairs.rows] + RETRIEVED_CANDIDATES)[order]]
        pairs, scores = pairs.keep(kept), scores[kept]

        # In the second round a mention's neighbours have themselves been judged by their company.
        for _ in range(COHERENCE_ROUNDS):
            beliefs = list_softmax(scores, pairs.offsets)
            company = company_of(self.kb, self.comparison.centred_profiles, views, around, pairs, beliefs)
            pairs = pairs.having(self.comparison.coherence(company, pairs))
            scores = self.weights.scores(pairs.features, around.kind[pairs.rows])
        return Examples(views, around, company, pairs)

    def extended(self, examples: Examples, rows: Ints, entities: Ints) -> Pairs:
        """The examples' pairs, joined by mention `rows[k]` with `entities[k]` where it lacks that one."""
        size = len(self.kb)
        new = np.setdiff1d(rows * size + entities, examples.pairs.rows * size + examples.pairs.entities)
        if not len(new):
            return examples.pairs
        pairs = Pairs.bare(new // size, new % size, len(examples))
        local = self.comparison.local(examples.views, examples.surroundings, pairs, np.full(len(new), np.nan))
        return examples.pairs.joined(pairs.having(local | self.comparison.coherence(examples.company, pairs)))

    def _read(self, documents: Sequence[Document], vectors: Vectorizer) -> tuple[Views, Surroundings]:
        language = self.kb.language
        mentions = [(document, mention) for document in documents for mention in document.mentions or ()]
        contexts = [context_of(d.text, m.start, m.end, language) for d, m in mentions]
        sections = {(d.id, c.section): d for (d, _), c in zip(mentions, contexts, strict=True)}
        numbers = {key: number for number, key in enumerate(sections)}
        keys = [(d.id, c.section) for (d, _), c in zip(mentions, contexts, strict=True)]
        section_words = hashed(section_stems(d, section, language) for (_, section), d in sections.items())

        surfaces = [surface for document in documents for surface in document.surfaces]
        forms = [form for document in documents for form in full_forms(document)]
        # A string that the KB knows speaks for itself: "Virginia" is not short for "West Virginia".
        queries = [
            surface if surface == form or self.retriever.is_alias(surface) else form
            for surface, form in zip(surfaces, forms, strict=True)
        ]
        matched = {query: self.retriever.is_alias(query) for query in set(queries)}
        kinds = [
            GIVEN if mention.candidates else MATCHED if matched[query] else UNMATCHED
            for (_, mention), query in zip(mentions, queries, strict=True)
        ]
        views = Views(
            objects([fold(surface) for surface in surfaces]),
            objects([context.words for context in contexts]),
            *vectors(documents, queries),
        )
        return views, Surroundings(
            source=objects([document for document, _ in mentions]),
            start=np.array([mention.start for _, mention in mentions]),
            end=np.array([mention.end for _, mention in mentions]),
            document=objects([document.id for document, _ in mentions]),
            section=objects([f"{section}:{document}" for document, section in keys]),
            query=objects(queries),
            full_form=objects(forms),
            kind=np.array(kinds),
            adjacent_words=hashed(context.adjacent for context in contexts),
            near_words=hashed(context.near for context in contexts),
            section_words=section_words[[numbers[key] for key in keys]],
        )

    def _vectors(self, documents: Sequence[Document], queries: list[str]) -> list[Floats]:
        """The vectors of `Views`, in its order."""
        if self.embeddings is None:
            return [np.zeros((len(queries), 0), np.float32)] * 4
        encoded = self.embeddings.documents(documents)
        return [
            self.embeddings.texts(queries),
            np.vstack([rows[1 : len(rows) // 2 + 1] for rows in encoded]),
            np.vstack([rows[len(rows) // 2 + 1 :] for rows in encoded]),
            np.vstack([np.repeat(rows[:1], len(rows) // 2, axis=0) for rows in encoded]),
        ]

    def _candidates(
        self, documents: Sequence[Document], views: Views, around: Surroundings
    ) -> tuple[Pairs, Floats]:
        """Every candidate of each mention, and its prior, which is NaN unless it was given."""
        given = [mention.candidates for document in documents for mention in document.mentions or ()]
        wanting = [row for row, listed in enumerate(given) if listed is None or self._always_retrieve]
        retrieved = self._retrieve({around.query[row]: views.string_vector[row] for row in wanting})
        forms = sorted({around.full_form[row] for row in wanting} - set(retrieved))
        retrieved |= dict(zip(forms, self.retriever.by_spelling(forms), strict=True))

        lists = [self._priors(listed or ()) for listed in given]
        for row in wanting:
            found = [*retrieved[around.query[row]].tolist(), *retrieved[around.full_form[row]].tolist()]
            lists[row] |= {entity: np.nan for entity in found if entity not in lists[row]}
        entities = np.array([entity for listed in lists for entity in listed], np.int64)
        priors = np.array([prior for listed in lists for prior in listed.values()], np.float32)
        return Pairs(offsets_of(map(len, lists)), entities, {}), priors

    def _retrieve(self, queries: dict[str, Floats]) -> dict[str, Ints]:
        found = self.retriever.by_spelling(list(queries))
        if self.embeddings and queries:
            similar = self.retriever.by_meaning(np.array(list(queries.values())), self.comparison.vectors)
            found = [np.union1d(*lists) for lists in zip(found, similar, strict=True)]
        return dict(zip(queries, found, strict=True))

    def _priors(self, candidates: Sequence[Candidate]) -> dict[int, float]:
        """Counts become shares, and candidates without a prior divide what the others leave."""
        stated = [candidate.prior for candidate in candidates if candidate.prior is not None]
        total = max(1.0, sum(stated))
        rest = (1 - sum(stated) / total) / max(1, len(candidates) - len(stated))
        return {self.kb.position(c.id): rest if c.prior is None else c.prior / total for c in candidates}
