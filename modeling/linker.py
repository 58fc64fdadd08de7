"""A trained model with its knowledge base and settings: the thing that predicts, and that is stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import safetensors.numpy

from modeling.arrays import Ints, blocks, list_ranks
from modeling.corpus import Corpus
from modeling.features.examples import Examples
from modeling.kb import KnowledgeBase
from modeling.progress import Progress, silent
from modeling.ranking import Model, QuickModel, Ranking
from modeling.records import Prediction, RankedEntity, Span
from modeling.refined.model import CombinedModel, RefinedModel
from modeling.settings import Settings
from modeling.tensor.model import TensorModel
from modeling.tensor.paper import PaperModel

QUICK_CLASSES: dict[str, type[QuickModel]] = {"tensor": TensorModel, "tensor-paper": PaperModel}
FINE_TUNED_CLASSES: dict[str, type[RefinedModel]] = {"refined": RefinedModel, "combined": CombinedModel}
MODEL_CLASSES: dict[str, type[Model]] = {**QUICK_CLASSES, **FINE_TUNED_CLASSES}
RANKED_CANDIDATES = 30
MENTIONS_PER_BLOCK = 3000
# Of the places on an expert's shortlist, this share is the model's to fill; the rest go by the prior.
MODEL_SHARE = 2 / 3


@dataclass(frozen=True)
class Linker:
    kb: KnowledgeBase
    settings: Settings
    model: Model
    labels: int

    def rankings(
        self, corpus: Corpus, spans: Sequence[Span], progress: Progress = silent
    ) -> Iterator[tuple[Examples, Ranking]]:
        """The spans in order, a block at a time."""
        corpus.prepare(spans, progress)
        for block in blocks(len(spans), MENTIONS_PER_BLOCK):
            examples = corpus.examples(spans[block])
            yield examples, self.model.rank(corpus.featurizer, examples)

    def predict(self, corpus: Corpus, spans: Sequence[Span], progress: Progress = silent) -> list[Prediction]:
        predictions: list[Prediction] = []
        for _, ranking in self.rankings(corpus, spans, progress):
            predictions += self._predictions(ranking)
            progress("Linking", len(predictions) / len(spans))
        return predictions

    def predict_each(
        self, corpus: Corpus, spans: Sequence[Span], progress: Progress = silent
    ) -> dict[str, list[Prediction]]:
        """From a fine-tuned linker, the predictions of `tensor`, `refined` and `combined` in one pass."""
        assert isinstance(self.model, RefinedModel), "only a fine-tuned linker holds several models"
        corpus.prepare(spans, progress)
        predictions: dict[str, list[Prediction]] = {name: [] for name in ("tensor", *FINE_TUNED_CLASSES)}
        for block in blocks(len(spans), MENTIONS_PER_BLOCK):
            rankings = self.model.rankings(corpus.featurizer, corpus.examples(spans[block]))
            for name, ranking in rankings.items():
                predictions[name] += self._predictions(ranking)
            progress("Linking", block.stop / len(spans))
        return predictions

    def as_model(self, name: str) -> "Linker":
        """From a fine-tuned linker, the `tensor`, `refined` or `combined` linker of the same labels."""
        assert isinstance(self.model, RefinedModel), "only a fine-tuned linker holds several models"
        model = self.model.tensor if name == "tensor" else FINE_TUNED_CLASSES[name](**vars(self.model))
        return replace(self, settings=replace(self.settings, model=name), model=model)

    def shortlists(self, corpus: Corpus, spans: Sequence[Span], size: int = 9) -> list[list[str]]:
        """The entities to show an expert, in an order that gives nothing of the model's opinion away."""
        shortlists = []
        for examples, ranking in self.rankings(corpus, spans):
            for row, favourites in enumerate(_best_first(ranking)):
                unlearnt = examples.pairs.entities[slice(*examples.pairs.offsets[row : row + 2])].tolist()
                ranked = ranking.pairs.entities[favourites].tolist()
                chosen = list(dict.fromkeys(ranked[: round(MODEL_SHARE * size)] + unlearnt + ranked))[:size]
                ordered = [e for e in unlearnt if e in chosen] + sorted(set(chosen) - set(unlearnt))
                shortlists.append([self.kb.entities[entity].id for entity in ordered])
        return shortlists

    def to_bytes(self) -> bytes:
        """Safetensors, in which the entry "json" holds whatever is not an array. The KB is left out."""
        state = self.model.state()
        arrays = {k: np.ascontiguousarray(v) for k, v in state.items() if isinstance(v, np.ndarray)}
        rest = {name: value for name, value in state.items() if name not in arrays}
        text = json.dumps({"settings": asdict(self.settings), "labels": self.labels, "state": rest})
        return safetensors.numpy.save(arrays | {"json": np.frombuffer(text.encode(), np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes, kb: KnowledgeBase) -> "Linker":
        arrays = safetensors.numpy.load(data)
        stored = json.loads(arrays.pop("json").tobytes())
        settings = Settings(**stored["settings"])
        model = MODEL_CLASSES[settings.model].restore(stored["state"] | arrays, kb)
        return cls(kb, settings, model, stored["labels"])

    def _predictions(self, ranking: Ranking) -> Iterator[Prediction]:
        entities = [self.kb.entities[entity] for entity in ranking.pairs.entities.tolist()]
        probabilities = ranking.probabilities.tolist()
        for best, nil in zip(_best_first(ranking), ranking.nil.tolist(), strict=True):
            ranked = tuple(
                RankedEntity(entities[pair].id, entities[pair].name, probabilities[pair])
                for pair in best[:RANKED_CANDIDATES].tolist()
            )
            if ranked and ranked[0].probability >= nil:
                yield Prediction(ranked[0].id, ranked[0].probability, ranked)
            else:
                yield Prediction(None, nil, ranked)


def _best_first(ranking: Ranking) -> list[Ints]:
    """For each mention, the positions of its pairs from the likeliest down."""
    pairs = ranking.pairs
    order = np.argsort(pairs.offsets[pairs.rows] + list_ranks(ranking.probabilities, pairs.offsets))
    return np.split(order, pairs.offsets[1:-1])
