"""The bilinear part of the score for some pairs, which both tensor models share."""

from dataclasses import dataclass, replace

import numpy as np

from modeling.arrays import Floats, Ints, gather
from modeling.features.examples import Pairs, Views
from modeling.kb import KnowledgeBase
from modeling.sparse import Sparse
from modeling.tensor.attention import WordPairs
from modeling.tensor.completion import Completion
from modeling.tensor.parameters import Parameters
from modeling.tensor.terms import coefficient_matrix, vector_scores
from modeling.tensor.tuning import Tuning

# Most candidates are so unlikely that their coefficients, dropped below this, change no score visibly.
NEGLIGIBLE = 1e-4


@dataclass(frozen=True)
class Bilinear:
    """sum of A[p, q] + b_m' W b_e + b_mc' Z b_e, of section 3.2.

    `similarities` (mentions, labelled) is the sum of the dot products of the vectors on the mention's side,
    and `entity_vectors` (entities, size) holds b_e. `word_variance` is the prior variance of A's cells.
    `word_similarities` adds a term b_m' V s(e), between the mention's vectors and the description's words,
    which shares A's coefficients and is on A's scale.
    """

    pairs: Pairs
    words: WordPairs
    similarities: Floats
    entity_vectors: Floats
    word_variance: float
    word_similarities: Floats | None = None

    def kernel(self, coefficients: Floats) -> Floats:
        """On the training pairs: the scores that these coefficients give."""
        matrix = coefficient_matrix(coefficients, self.pairs, len(self.entity_vectors))
        attention = self.words.scores(self.words.profiles(coefficients), self.word_similarities)
        return self._vector_scores(matrix) + self.word_variance * attention

    def parameters(
        self, kb: KnowledgeBase, views: Views, answers: Sparse, coefficients: Floats
    ) -> Parameters:
        kept = coefficients * (np.abs(coefficients) >= NEGLIGIBLE)
        for_words = kept * self.words.scales * self.word_variance
        matrices = [coefficient_matrix(values, self.pairs, len(kb)).copy() for values in (kept, for_words)]
        for matrix in matrices:
            matrix.eliminate_zeros()
        return Parameters(kb, views, answers, *matrices)

    def held_out_completion(self, coefficients: Floats, mentions: Ints) -> Floats:
        """On the training pairs: the completion feature of mentions that these coefficients left out."""
        words = self.words
        completion = Completion.of(words.contexts, words.profiles(coefficients))
        positions, offsets = gather(words.offsets, mentions)
        held_out = replace(
            words,
            contexts=words.contexts[mentions],
            descriptions=words.descriptions[positions],
            offsets=offsets,
            cells=words.cells[positions],
            scales=words.scales[positions],
        )
        return held_out.completion_feature(completion)

    def scores(self, start: Floats, parameters: Parameters, completion: str, tuning: Tuning) -> Floats:
        """On any pairs: the whole score, of which `start` is the part that is not bilinear."""
        words, profiles = self.words, parameters.word_profiles
        attention = words.scores(profiles, self.word_similarities)
        if completion == "published":
            attention += words.published_scores(parameters.completion) - words.scores(profiles)
        scores = tuning.sharpness * (start + attention + self._vector_scores(parameters.coefficients))
        if completion == "scaled" and tuning.completion_weight:
            scores += tuning.completion_weight * words.completion_feature(parameters.completion)
        return scores

    def _vector_scores(self, coefficients: Sparse) -> Floats:
        profiles = coefficients @ self.entity_vectors
        return vector_scores(self.similarities, profiles, self.entity_vectors, self.pairs)
