"""The matrices A, W and Z, held as the labelled mentions and a coefficient for each of their candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from modeling.arrays import Floats, offsets_of
from modeling.features.examples import Pairs, Views
from modeling.features.tables import objects
from modeling.kb import KnowledgeBase
from modeling.ranking import State
from modeling.records import Label
from modeling.sparse import Sparse, indexed, sampled, vocabulary_of
from modeling.tensor.completion import Completion

_VECTORS = [field.name for field in fields(Views) if field.name.endswith("_vector")]
_MATRICES = ("answers", "coefficients", "word_coefficients")


@dataclass(frozen=True)
class Parameters:
    """Each matrix is (labelled, entities). `word_coefficients` gives A, `coefficients` W and Z."""

    kb: KnowledgeBase
    labelled: Views
    answers: Sparse
    coefficients: Sparse
    word_coefficients: Sparse

    @cached_property
    def word_profiles(self) -> Sparse:
        """The P of A = contexts.T @ P: (labelled mentions, description words)."""
        return self.word_coefficients @ self.kb.description_words

    @cached_property
    def completion(self) -> Completion:
        words = list(self.labelled.context_words)
        return Completion.of(indexed(words, vocabulary_of(words)), self.word_profiles)

    def state(self) -> State:
        """Entities are stored by id and words as text, so nothing depends on how an index was numbered."""
        used = np.unique(np.concatenate([getattr(self, name).indices for name in _MATRICES]))
        state = {
            "entities": [self.kb.entities[position].id for position in used],
            "strings": list(self.labelled.string),
            "context_words": list(self.labelled.context_words),
            **{name: getattr(self.labelled, name).astype(np.float16) for name in _VECTORS},
        }
        for name in _MATRICES:
            matrix = getattr(self, name)
            state[f"{name}.values"], state[f"{name}.offsets"] = matrix.data, matrix.indptr
            state[f"{name}.entities"] = np.searchsorted(used, matrix.indices).astype(np.int32)
        return state

    @classmethod
    def restore(cls, state: State, kb: KnowledgeBase) -> "Parameters":
        labelled = Views(
            objects(state["strings"]),
            objects([tuple(words) for words in state["context_words"]]),
            *(state[name].astype(np.float32) for name in _VECTORS),
        )
        positions = np.array([kb.position(entity) for entity in state["entities"]], np.int64)
        matrices = [
            csr_array(
                (state[f"{name}.values"], positions[state[f"{name}.entities"]], state[f"{name}.offsets"]),
                (len(labelled), len(kb)),
            )
            for name in _MATRICES
        ]
        for matrix in matrices:
            matrix.check_format()
        return cls(kb, labelled, *matrices)


def answer_matrix(labels: Sequence[Label], kb: KnowledgeBase) -> Sparse:
    """(labels, entities), with a one for each entity of a label."""
    rows = [sorted({kb.position(entity) for entity in label.entities}) for label in labels]
    columns = np.array([column for row in rows for column in row], np.int64)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns, offsets_of(map(len, rows))), (len(labels), len(kb)))


def targets_of(answers: Sparse, pairs: Pairs) -> Floats:
    """For each pair, its share of its mention's right answer; all zero where that is not a candidate."""
    right = sampled(answers, pairs.rows, pairs.entities).astype(np.float64)
    return right / np.maximum(np.bincount(pairs.rows, right), 1)[pairs.rows]
