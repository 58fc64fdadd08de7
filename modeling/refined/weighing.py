"""From the network's scores to probabilities, with weights that are fitted on the early-stopping fold.

On the labels that it has trained on the network is nearly always right, so they would give it any weight.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from modeling.arrays import Floats, Ints, list_softmax, list_sums
from modeling.features.examples import Pairs
from modeling.ranking import Ranking
from modeling.refined.questions import Questions
from modeling.sparse import Sparse
from modeling.tensor.likelihood import Likelihood
from modeling.tensor.parameters import targets_of

# How far the fold may move the weights: prior variances, in the order of the weights.
COMBINATION_VARIANCES = (0.04, 0.5, 0.04, 1.0, 4.0)
ENTITY_VARIANCES = (0.01, 0.01, 0.1)
NIL_VARIANCES = (0.04, 0.04)
TINY = 1e-6


def refined_ranking(questions: Questions, scores: Floats, combination: Floats) -> Ranking:
    """The combining layer over every pair. `scores` is (pairs, 2), from the network."""
    inputs, offsets = _with_nil(questions, scores)
    shares, nil = list_softmax(inputs @ combination, offsets), offsets[1:] - 1
    return Ranking(questions.pairs, np.delete(shares, nil), shares[nil])


def refitted(combination: Floats, questions: Questions, scores: Floats, answers: Sparse) -> Floats:
    """The combining layer's weights, moved to suit these held-out answers."""
    pairs = questions.pairs
    targets = targets_of(answers, pairs)
    unlisted = list_sums(targets, pairs.rows, answers.shape[0]) == 0
    inputs, offsets = _with_nil(questions, scores)
    targets = np.insert(targets, pairs.offsets[1:], unlisted)
    return _fit(combination, COMBINATION_VARIANCES, inputs, offsets, targets)


@dataclass(frozen=True)
class Mixture:
    """`combined`: `entities` weighs the tensor's log probability, the description and the typing score.

    `nil` weighs the two models' log odds of NIL apart from those, so that it cannot disturb the ranking.
    """

    entities: tuple[float, ...] = (0.7, 0.3, 0.5)
    nil: tuple[float, ...] = (0.85, 0.15)

    def fitted(self, tensor: Ranking, refined: Ranking, scores: Floats, answers: Sparse) -> "Mixture":
        pairs, mentions = tensor.pairs, answers.shape[0]
        inputs, targets = _entity_inputs(tensor, scores), targets_of(answers, pairs)
        entities = _fit(np.array(self.entities), ENTITY_VARIANCES, inputs, pairs.offsets, targets)

        # Each mention is a choice between NIL and a constant zero.
        inputs = np.insert(_nil_inputs(tensor, refined), np.arange(1, mentions + 1), 0, axis=0)
        linked = np.diff(answers.indptr) > 0
        targets = (np.column_stack([~linked, linked]) * _has_candidates(pairs)[:, None]).ravel()
        nil = _fit(np.array(self.nil), NIL_VARIANCES, inputs, 2 * np.arange(mentions + 1), targets)
        return Mixture(tuple(entities.tolist()), tuple(nil.tolist()))

    def ranking(self, tensor: Ranking, refined: Ranking, scores: Floats) -> Ranking:
        """The chance that an entity of the KB is missing from the candidates stays the tensor's."""
        pairs = tensor.pairs
        nil = np.where(_has_candidates(pairs), expit(_nil_inputs(tensor, refined) @ self.nil), tensor.nil)
        listed = list_sums(tensor.probabilities, pairs.rows, len(nil)) / np.maximum(1 - tensor.nil, TINY)
        shares = list_softmax(_entity_inputs(tensor, scores) @ self.entities, pairs.offsets)
        return Ranking(pairs, shares * ((1 - nil) * np.minimum(listed, 1))[pairs.rows], nil)


def _with_nil(questions: Questions, scores: Floats) -> tuple[Floats, Ints]:
    """The combining layer's inputs, with a row of zeros for NIL after each mention's, and their offsets."""
    offsets = questions.pairs.offsets
    inputs = np.column_stack([scores, questions.priors, np.ones(len(scores))])
    return np.insert(inputs, offsets[1:], 0, axis=0), offsets + np.arange(len(offsets))


def _entity_inputs(tensor: Ranking, scores: Floats) -> Floats:
    return np.column_stack([np.log(np.maximum(tensor.probabilities, 1e-30)), scores])


def _nil_inputs(tensor: Ranking, refined: Ranking) -> Floats:
    return logit(np.clip(np.column_stack([tensor.nil, refined.nil]), TINY, 1 - TINY))


def _has_candidates(pairs: Pairs) -> np.ndarray:
    return np.diff(pairs.offsets) > 0


def _fit(
    start: Floats, variances: tuple[float, ...], inputs: Floats, offsets: Ints, targets: Floats
) -> Floats:
    likelihood = Likelihood(
        offsets, targets * 1.0, inputs @ start, inputs, np.array(variances), np.zeros_like
    )
    return start + likelihood.minimise().weights
