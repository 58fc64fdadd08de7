"""`tensor-paper`: the model of Primadhanty and Quattoni and nothing more. It has no NIL of its own."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from modeling.arrays import list_softmax, owners_of
from modeling.features.examples import Examples, Pairs, Views
from modeling.features.featurizer import Featurizer
from modeling.kb import KnowledgeBase
from modeling.ranking import Model, Ranking, State
from modeling.records import Label
from modeling.settings import Settings
from modeling.tensor.attention import WordPairs
from modeling.tensor.bilinear import Bilinear
from modeling.tensor.likelihood import Likelihood
from modeling.tensor.parameters import Parameters, answer_matrix, targets_of
from modeling.tensor.tuning import Tuning, folds_of, tune

VECTOR_VARIANCE = 10.0
WORD_VARIANCE = 0.03


@dataclass(frozen=True)
class PaperModel:
    parameters: Parameters
    completion: str
    tuning: Tuning

    @classmethod
    def fit(
        cls,
        featurizer: Featurizer,
        examples: Examples,
        labels: Sequence[Label],
        settings: Settings,
        previous: Model | None,
    ) -> Self:
        kb = featurizer.kb
        answers = answer_matrix(labels, kb)
        # The paper's footnote 1: in training, the right entity is added to the candidates that lack it.
        pairs = featurizer.extended(examples, owners_of(answers.indptr), answers.indices)
        bilinear = bilinear_of(featurizer, examples.views, examples.views, pairs)
        none = np.zeros((len(pairs.entities), 0))
        likelihood = Likelihood(
            pairs.offsets, targets_of(answers, pairs), none.sum(axis=1), none, np.zeros(0), bilinear.kernel
        )
        tuning = previous.tuning if isinstance(previous, cls) else Tuning()
        if settings.completion == "scaled" and tuning.outgrown_by(len(labels)):
            folds = folds_of(examples.surroundings.section, settings.seed)
            tuning = tune(likelihood, folds, bilinear.held_out_completion, strengths=(1.0,))
        parameters = bilinear.parameters(kb, examples.views, answers, likelihood.minimise().coefficients)
        return cls(parameters, settings.completion, tuning)

    def rank(self, featurizer: Featurizer, examples: Examples) -> Ranking:
        pairs = replace(examples.pairs, features={})
        bilinear = bilinear_of(featurizer, self.parameters.labelled, examples.views, pairs)
        scores = bilinear.scores(np.zeros(len(pairs.entities)), self.parameters, self.completion, self.tuning)
        return Ranking(pairs, list_softmax(scores, pairs.offsets), (np.diff(pairs.offsets) == 0) * 1.0)

    @property
    def labelled_strings(self) -> frozenset[str]:
        return frozenset(self.parameters.labelled.string)

    def state(self) -> State:
        return {**self.parameters.state(), "completion": self.completion, "tuning": asdict(self.tuning)}

    @classmethod
    def restore(cls, state: State, kb: KnowledgeBase) -> Self:
        return cls(Parameters.restore(state, kb), state["completion"], Tuning(**state["tuning"]))


def bilinear_of(featurizer: Featurizer, labelled: Views, views: Views, pairs: Pairs) -> Bilinear:
    of_w = views.mention_vector @ labelled.mention_vector.T
    of_z = views.context_vector @ labelled.context_vector.T
    return Bilinear(
        pairs,
        WordPairs.of(featurizer.kb, labelled, views, pairs, shortlist=None),
        similarities=VECTOR_VARIANCE * (of_w + of_z),
        entity_vectors=featurizer.comparison.vectors.profiles,
        word_variance=WORD_VARIANCE,
    )
