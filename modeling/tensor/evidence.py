"""Everything that `tensor` weighs for some mentions, gathered the same way for training and prediction."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Bools, Floats, Ints, list_ranks
from modeling.features.examples import Examples, Pairs, Views
from modeling.features.featurizer import Featurizer
from modeling.features.weights import StartingWeights
from modeling.sparse import Sparse
from modeling.tensor.attention import WordPairs
from modeling.tensor.bilinear import Bilinear
from modeling.tensor.gate import LISTED, NOT_IN_KB, NOT_LISTED, gate_features
from modeling.tensor.memory import Likeness, Memory
from modeling.tensor.parameters import targets_of

CANDIDATES = 40
# Word pairs are by far the dearest term, and only decide between the candidates that are in the running.
WORD_PAIR_CANDIDATES = 10
WORD_VARIANCE = 3.0
VECTOR_VARIANCES = {"string": 2.0, "mention": 2.0, "context": 2.0, "document": 2.0, "same_string": 1.0}
FEW_DOCUMENTS = 8


@dataclass(frozen=True)
class Evidence:
    """`pairs` has learnt candidates and memory features, and `scores` is theirs at the starting weights."""

    pairs: Pairs
    scores: Floats
    bilinear: Bilinear
    likeness: Likeness
    gate_features: dict[str, Floats]

    @classmethod
    def of(
        cls,
        featurizer: Featurizer,
        start: StartingWeights,
        examples: Examples,
        labelled: Views,
        answers: Sparse,
        usable: Bools | None = None,
    ) -> "Evidence":
        given = examples.surroundings.given
        likeness = Likeness.of(examples.views, labelled)
        memory = Memory(likeness, answers, usable)
        pairs = featurizer.extended(examples, *memory.candidates(given))
        pairs = pairs.having(memory.features(pairs))
        scores = start.scores(pairs.features, given[pairs.rows])
        ranks = list_ranks(scores, pairs.offsets)
        kept = np.flatnonzero((ranks < CANDIDATES) | (pairs.features["not_given"] == 0))
        pairs, scores, shortlist = pairs.keep(kept), scores[kept], ranks[kept] < WORD_PAIR_CANDIDATES
        bilinear = Bilinear(
            pairs,
            WordPairs.of(featurizer.kb, labelled, examples.views, pairs, shortlist=shortlist),
            np.sum([weight * getattr(likeness, name) for name, weight in VECTOR_VARIANCES.items()], axis=0),
            featurizer.comparison.centred_profiles,
            WORD_VARIANCE,
        )
        return cls(
            pairs, scores, bilinear, likeness, gate_features(pairs, scores, given) | memory.nil_features()
        )

    def outcomes(self, answers: Sparse) -> Ints:
        """The gate's right answer for each mention, given the mentions' own labels."""
        listed = np.bincount(self.pairs.rows, targets_of(answers, self.pairs), answers.shape[0]) > 0
        return np.select([listed, np.diff(answers.indptr) == 0], [LISTED, NOT_IN_KB], NOT_LISTED)


def label_groups(examples: Examples) -> np.ndarray:
    """What stands for a labelled mention's own document: that, or its section when documents are few."""
    around = examples.surroundings
    return around.document if len(set(around.document)) >= FEW_DOCUMENTS else around.section
