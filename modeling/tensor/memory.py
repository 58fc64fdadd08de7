"""Label memory: what the answers so far say about a mention, as features and as further candidates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modeling.arrays import Bools, Floats, Ints, best_columns, owners_of, unit
from modeling.features.examples import Pairs, Views
from modeling.sparse import Sparse, indexed, vocabulary_of
from modeling.tensor.terms import scaled_rows
from modeling.text import Language

LEARNT_CANDIDATES = 20
# Candidates that were given, or that match an alias, are joined only by the entities of strings this similar.
SIMILAR_STRING = 0.8
VOTE_SHARPNESS = 12
# Fewer labels cannot yet show whether a string keeps one meaning in this corpus, so memory speaks softly.
TRUSTED_LABELS = 50
# The labelled mentions' mean is shrunk as if this many more had been zero, so one label is not its own mean.
CENTRING_PRIOR = 5


@dataclass(frozen=True)
class Likeness:
    """How each mention resembles each labelled one: (mentions, labelled). Vectors are compared centred."""

    same_string: Floats
    same_head: Floats
    words: Floats
    string: Floats
    mention: Floats
    context: Floats
    document: Floats

    @classmethod
    def of(cls, views: Views, labelled: Views, language: Language) -> "Likeness":
        def overlap(terms: Callable[[list[str]], list[str]]) -> Floats:
            """The cosine of the two strings' sets of terms."""
            mine, theirs = ([set(terms(s.split())) for s in side.string] for side in (views, labelled))
            vocabulary = vocabulary_of(theirs)
            left, right = (
                scaled_rows(indexed(bags, vocabulary), [max(1, len(bag)) ** -0.5 for bag in bags])
                for bags in (mine, theirs)
            )
            return (left @ right.T).toarray()

        same = overlap(lambda words: [" ".join(language.stems(words))])
        return cls(
            same_string=same,
            same_head=overlap(language.head),
            words=overlap(lambda words: language.stems(language.content(words))),
            string=np.maximum(same, _cosines(views.string_vector, labelled.string_vector)),
            mention=_cosines(views.mention_vector, labelled.mention_vector),
            context=_cosines(views.context_vector, labelled.context_vector),
            document=_cosines(views.document_vector, labelled.document_vector),
        )


class Memory:
    """`answers` is (labelled mentions, entities), with an empty row for NIL.

    `usable` (mentions, labelled) says which labels a mention may recall. In training it hides those of the
    mention's own document, or the model would learn to trust what a new document will not offer.
    """

    def __init__(self, likeness: Likeness, answers: Sparse, usable: Bools | None = None) -> None:
        self._likeness = likeness
        self._usable = np.ones(likeness.string.shape, np.float32) if usable is None else usable.astype("f")
        self._in_kb = np.diff(answers.indptr) > 0
        order = np.argsort(answers.indices, kind="stable")
        self._entities, self._starts = np.unique(answers.indices[order], return_index=True)
        self._sources = owners_of(answers.indptr)[order]
        self._tables = self._by_entity() if len(self._entities) else {}

    def candidates(self, unmatched: Bools) -> tuple[Ints, Ints]:
        """Mentions and the entities that they should also consider; an `unmatched` one may take any."""
        if not self._tables:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        tables = self._tables
        appeal = tables["nearest_string"] + tables["nearest_mention"] + 0.3 * tables["label_count"]
        columns = best_columns(appeal + tables["same_string"], LEARNT_CANDIDATES)
        rows = np.broadcast_to(np.arange(len(columns))[:, None], columns.shape)
        similar = tables["nearest_string"][rows, columns] >= SIMILAR_STRING**2
        wanted = similar | (unmatched[rows] & (tables["labelled"][rows, columns] > 0))
        return rows[wanted], self._entities[columns[wanted]].astype(np.int64)

    def features(self, pairs: Pairs) -> dict[str, Floats]:
        if not self._tables:
            return {}
        columns = np.minimum(np.searchsorted(self._entities, pairs.entities), len(self._entities) - 1)
        known, rows = self._entities[columns] == pairs.entities, pairs.rows
        trust = np.float32(min(1, len(self._in_kb) / TRUSTED_LABELS))
        return {name: table[rows, columns] * (known * trust) for name, table in self._tables.items()}

    def nil_features(self) -> dict[str, Floats]:
        """For each mention, how like it is to those labelled NIL and to those labelled with an entity."""
        features = {}
        for name, chosen in ("nil", ~self._in_kb), ("linked", self._in_kb):
            usable = self._usable[:, chosen]
            features[f"string_was_{name}"] = (self._likeness.same_string[:, chosen] * usable).max(
                1, initial=0
            )
            features[f"nearest_{name}"] = (self._likeness.string[:, chosen] * usable).max(1, initial=0) ** 2
        return features

    def _by_entity(self) -> dict[str, Floats]:
        """Each feature as a (mentions, labelled entities) table."""
        like, usable = self._likeness, self._usable * self._in_kb

        def total(values: Floats) -> Floats:
            return np.add.reduceat((values * usable).T[self._sources], self._starts).T

        def nearest(values: Floats) -> Floats:
            return np.maximum.reduceat(np.maximum(values * usable, 0).T[self._sources], self._starts).T

        counts, same, string = total(np.ones_like(usable)), total(like.same_string), nearest(like.string)
        votes = total(np.exp(VOTE_SHARPNESS * ((2 * like.string + like.mention) / 3 - 0.5)))
        return {
            "labelled": np.minimum(counts, 1),
            "label_count": np.log1p(counts),
            "same_string": same / (same.sum(axis=1, keepdims=True) + 0.5),
            "same_string_and_topic": nearest(like.same_string * (like.document + like.context) / 2),
            "same_head_label": nearest(like.same_head),
            "nearest_words": nearest(like.words),
            "nearest_string": string**2,
            "close_string": string**6,
            "nearest_mention": nearest(like.mention) ** 2,
            "nearest_context": nearest(like.context),
            "nearest_document": nearest(like.document),
            "vote": votes / (votes.sum(axis=1, keepdims=True) + 1),
        }


def _cosines(vectors: Floats, labelled: Floats) -> Floats:
    centre = labelled.sum(axis=0) / (len(labelled) + CENTRING_PRIOR)
    return unit(vectors - centre) @ unit(labelled - centre).T
