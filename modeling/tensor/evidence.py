"""Everything that `tensor` weighs for some mentions, gathered the same way for training and prediction."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Bools, Floats, Ints, list_ranks
from modeling.features.examples import Examples, Pairs, Views
from modeling.features.featurizer import Featurizer
from modeling.features.weights import UNMATCHED, StartingWeights
from modeling.sparse import Sparse
from modeling.tensor.attention import WordPairs, context_lengths
from modeling.tensor.bilinear import Bilinear
from modeling.tensor.gate import LISTED, NOT_IN_KB, NOT_LISTED, gate_features
from modeling.tensor.memory import Likeness, Memory
from modeling.tensor.parameters import targets_of

CANDIDATES = 40
# Word pairs are by far the dearest term, and only decide between the candidates that are in the running.
WORD_PAIR_CANDIDATES = 10
# Prior variances: of A's cells, then of each view of the mention against the entity's vector and against its
# description's words. A term with no view (a constant) learns which kinds of entity the corpus favours.
WORD_VARIANCE = 1.0
VECTOR_VARIANCES = {"string": 2.0, "mention": 1.0, "context": 1.0, "document": 2.0}
DESCRIPTION_VARIANCES = {"string": 2.0, "mention": 2.0, "document": 1.5}
CONSTANT_VARIANCE = 1.5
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
        kinds = examples.surroundings.kind
        likeness = Likeness.of(examples.views, labelled, featurizer.kb.language)
        memory = Memory(likeness, answers, usable)
        pairs = featurizer.extended(examples, *memory.candidates(kinds == UNMATCHED))
        pairs = pairs.having(memory.features(pairs))
        scores = start.scores(pairs.features, kinds[pairs.rows])
        ranks = list_ranks(scores, pairs.offsets)
        kept = np.flatnonzero((ranks < CANDIDATES) | (pairs.features["not_given"] == 0))
        pairs, scores, shortlist = pairs.keep(kept), scores[kept], ranks[kept] < WORD_PAIR_CANDIDATES
        lengths = np.outer(context_lengths(examples.views), context_lengths(labelled))
        bilinear = Bilinear(
            pairs,
            WordPairs.of(featurizer.kb, labelled, examples.views, pairs, shortlist=shortlist),
            _similarities(likeness, VECTOR_VARIANCES),
            featurizer.comparison.centred_profiles,
            WORD_VARIANCE,
            _similarities(likeness, DESCRIPTION_VARIANCES) * lengths / WORD_VARIANCE,
        )
        for_gate = gate_features(pairs, scores, kinds) | memory.nil_features()
        return cls(pairs, scores, bilinear, likeness, for_gate)

    def outcomes(self, answers: Sparse) -> Ints:
        """The gate's right answer for each mention, given the mentions' own labels."""
        listed = np.bincount(self.pairs.rows, targets_of(answers, self.pairs), answers.shape[0]) > 0
        return np.select([listed, np.diff(answers.indptr) == 0], [LISTED, NOT_IN_KB], NOT_LISTED)


def label_groups(examples: Examples) -> np.ndarray:
    """What stands for a labelled mention's own document: that, or its section when documents are few."""
    around = examples.surroundings
    return around.document if len(set(around.document)) >= FEW_DOCUMENTS else around.section


def _similarities(likeness: Likeness, variances: dict[str, float]) -> Floats:
    total = np.full(likeness.string.shape, CONSTANT_VARIANCE, np.float32)
    for view, variance in variances.items():
        total += variance * getattr(likeness, view)
    return total
