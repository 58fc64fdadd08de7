"""`refined` and `combined`, which one fine-tuning yields together: they differ only in how they rank."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

from modeling.features.examples import Examples
from modeling.features.featurizer import Featurizer
from modeling.kb import KnowledgeBase
from modeling.ranking import Ranking, State
from modeling.refined.fold import FoldScore
from modeling.refined.questions import Questions
from modeling.refined.weighing import Mixture, refined_ranking
from modeling.tensor.model import TensorModel

if TYPE_CHECKING:
    from modeling.refined.reader import Reader

TENSOR, READER = "tensor.", "reader."


@dataclass(frozen=True)
class RefinedModel:
    """`tensor` was trained on the same labels, and lists the candidates. `fold_scores` is by model name."""

    tensor: TensorModel
    reader: "Reader"
    debias: str
    mixture: Mixture
    fold_scores: Mapping[str, FoldScore]

    def rank(self, featurizer: Featurizer, examples: Examples) -> Ranking:
        return self.rankings(featurizer, examples)["refined"]

    def rankings(self, featurizer: Featurizer, examples: Examples) -> dict[str, Ranking]:
        """The rankings of `tensor`, `refined` and `combined`, for the price of one."""
        reader, tensor = self.reader, self.tensor.rank(featurizer, examples)
        reader.link_on(featurizer.embeddings.device if featurizer.embeddings else "cpu")
        questions = Questions.of(featurizer, examples, tensor, reader.preset.candidates)
        scores = reader.scores(featurizer, questions, self.debias)
        refined = refined_ranking(questions, scores, reader.network.combination.numpy(force=True))
        return {
            "tensor": tensor,
            "refined": refined,
            "combined": self.mixture.ranking(tensor, refined, scores),
        }

    @property
    def labelled_strings(self) -> frozenset[str]:
        return self.tensor.labelled_strings

    def state(self) -> State:
        return {
            **{TENSOR + name: value for name, value in self.tensor.state().items()},
            **{READER + name: value for name, value in self.reader.state().items()},
            "debias": self.debias,
            "mixture": asdict(self.mixture),
            "fold_scores": {model: asdict(score) for model, score in self.fold_scores.items()},
        }

    @classmethod
    def restore(cls, state: State, kb: KnowledgeBase) -> Self:
        from modeling.refined.reader import Reader

        return cls(
            TensorModel.restore(_part(state, TENSOR), kb),
            Reader.restore(_part(state, READER)),
            state["debias"],
            Mixture(**{name: tuple(weights) for name, weights in state["mixture"].items()}),
            {model: FoldScore(**score) for model, score in state["fold_scores"].items()},
        )


class CombinedModel(RefinedModel):
    def rank(self, featurizer: Featurizer, examples: Examples) -> Ranking:
        return self.rankings(featurizer, examples)["combined"]


def _part(state: State, prefix: str) -> State:
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}
