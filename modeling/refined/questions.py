"""Mentions with their candidates, laid out for the network."""

from dataclasses import dataclass

import numpy as np

from modeling.arrays import Floats, Ints, list_ranks, list_softmax
from modeling.features.examples import Examples, Pairs
from modeling.features.featurizer import Featurizer
from modeling.ranking import Ranking
from modeling.refined.chunks import Place

PADDING = -1
SMALLEST_PRIOR = 3e-4
PRIORS = ("log_prior", "similarity")


@dataclass(frozen=True)
class Questions:
    """The candidates are those that `tensor` ranks, and the encoders read the `width` likeliest of them.

    `priors` is (pairs, `PRIORS`), and `ranks` gives each pair's column on its mention's shortlist.
    """

    places: list[Place]
    pairs: Pairs
    priors: Floats
    ranks: Ints
    width: int

    @classmethod
    def of(cls, featurizer: Featurizer, examples: Examples, ranking: Ranking, width: int) -> "Questions":
        """A KB may have no priors, so the prior is the probability that the starting weights give."""
        around, pairs, size = examples.surroundings, ranking.pairs, len(featurizer.kb)
        compared = featurizer.extended(examples, pairs.rows, pairs.entities)
        keys = compared.rows * size + compared.entities
        order = np.argsort(keys)
        compared = compared.keep(order[np.searchsorted(keys[order], pairs.rows * size + pairs.entities)])
        scores = featurizer.weights.scores(compared.features, around.kind[pairs.rows])
        log_priors = np.log(list_softmax(scores, pairs.offsets) + SMALLEST_PRIOR)
        return cls(
            list(zip(around.source, around.start.tolist(), around.end.tolist(), strict=True)),
            pairs,
            np.column_stack([log_priors, compared.features["similarity"]]).astype(np.float32),
            list_ranks(ranking.probabilities, pairs.offsets),
            width,
        )

    @property
    def shortlists(self) -> Ints:
        """(mentions, width): entities, and then `PADDING`."""
        return self.table(self.pairs.entities, PADDING)

    def table(self, values: np.ndarray, padding: float = 0) -> np.ndarray:
        """From a value for each pair to (mentions, width)."""
        table = np.full((len(self.places), self.width, *values.shape[1:]), padding, values.dtype)
        listed = self.ranks < self.width
        table[self.pairs.rows[listed], self.ranks[listed]] = values[listed]
        return table

    def per_pair(self, table: Floats) -> Floats:
        """From (mentions, width, scores) to (pairs, scores). A pair that was not read scores as the worst."""
        rows, listed = self.pairs.rows, (self.ranks < self.width)[:, None]
        return np.where(listed, table[rows, np.minimum(self.ranks, self.width - 1)], table.min(axis=1)[rows])
