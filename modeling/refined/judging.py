"""The labels held out of a fine-tuning, and what they say of the network so far."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, list_max, list_ranks, list_sums
from modeling.ranking import Ranking
from modeling.refined.fold import FoldScore
from modeling.refined.questions import Questions
from modeling.refined.weighing import Mixture, refined_ranking, refitted
from modeling.sparse import Sparse
from modeling.tensor.parameters import targets_of

# One answer that no model could have given must not decide between them.
LEAST_PROBABILITY = 1e-3


@dataclass(frozen=True)
class Verdict:
    """The weights that suit the fold, and each model's score with them."""

    combination: list[float]
    mixture: Mixture
    scores: dict[str, FoldScore]


@dataclass(frozen=True)
class Judge:
    """`tensor` is the ranking of a tensor model that has not seen these `answers` either."""

    questions: Questions
    answers: Sparse
    tensor: Ranking

    def verdict(self, scores: Floats, combination: Floats) -> Verdict:
        combination = refitted(combination, self.questions, scores, self.answers)
        refined = refined_ranking(self.questions, scores, combination)
        mixture = Mixture().fitted(self.tensor, refined, scores, self.answers)
        combined = mixture.ranking(self.tensor, refined, scores)
        rankings = {"tensor": self.tensor, "refined": refined, "combined": combined}
        return Verdict(combination.tolist(), mixture, {name: self._score(r) for name, r in rankings.items()})

    def _score(self, ranking: Ranking) -> FoldScore:
        pairs, shares, linked = ranking.pairs, ranking.probabilities, np.diff(self.answers.indptr) > 0
        right, first = targets_of(self.answers, pairs) > 0, list_ranks(shares, pairs.offsets) == 0
        says_nil = (list_max(shares, pairs.offsets) < ranking.nil) | (np.diff(pairs.offsets) == 0)
        ranked_right = list_sums(right & first, pairs.rows, len(linked)) > 0
        correct = np.where(linked, ranked_right & ~says_nil, says_nil)
        likelihoods = np.where(linked, list_sums(shares * right, pairs.rows, len(linked)), ranking.nil)
        loss = -np.log(np.maximum(likelihoods, LEAST_PROBABILITY)).mean()
        return FoldScore(len(linked), float(correct.mean()), float(loss))
