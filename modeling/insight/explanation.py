"""Why a tensor model scored a mention's candidates as it did: each score, taken apart."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from modeling.arrays import Floats
from modeling.corpus import Corpus
from modeling.features.examples import Examples
from modeling.features.featurizer import Featurizer
from modeling.insight.attention import Attention, Heatmap, WordPair
from modeling.insight.feature_groups import TITLES, group_of
from modeling.linker import Linker
from modeling.records import Span
from modeling.tensor.bilinear import Bilinear
from modeling.tensor.evidence import Evidence
from modeling.tensor.model import TensorModel
from modeling.tensor.paper import PaperModel, bilinear_of

CANDIDATES = 5
WORD_PAIRS = 8


@dataclass(frozen=True)
class Part:
    group: str
    title: str
    value: float


@dataclass(frozen=True)
class Reasons:
    """`parts` sum to `score`, and `word_pairs` are the largest terms of the part of that name."""

    id: str
    name: str
    description: str
    probability: float
    score: float
    parts: list[Part]
    word_pairs: list[WordPair]


@dataclass(frozen=True)
class Explanation:
    """`candidates` come best first, and their probabilities are proportional to exp(score)."""

    nil: float
    candidates: list[Reasons]
    heatmap: Heatmap


def explain(linker: Linker, corpus: Corpus, span: Span, wanted: Collection[str] = ()) -> Explanation:
    """The best few candidates, and those of `wanted` that were considered at all."""
    model, examples = linker.model, corpus.examples([span])
    assert isinstance(model, TensorModel | PaperModel)
    ranking = model.rank(corpus.featurizer, examples)
    bilinear, dense = _terms(model, corpus.featurizer, examples)
    attention = Attention(model.parameters, examples.views.context_words[0])
    positions, sharpness = bilinear.pairs.entities, model.tuning.sharpness

    def scores(start: Floats, completion: str) -> Floats:
        return bilinear.scores(start, model.parameters, completion, model.tuning)

    nothing, scales = np.zeros(len(positions)), sharpness * bilinear.words.scales
    parts = {group: sharpness * values for group, values in dense.items()}
    parts["word_pairs"] = scales * np.array([attention.total(position) for position in positions])
    parts["resemblance"] = scores(nothing, "off") - parts["word_pairs"]
    parts["completion"] = scores(nothing, model.completion) - scores(nothing, "off")
    totals = scores(sum(dense.values(), nothing), model.completion)

    order = np.argsort(-totals, kind="stable")
    entities = [linker.kb.entities[position] for position in positions]
    shown = [pair for rank, pair in enumerate(order) if rank < CANDIDATES or entities[pair].id in wanted]
    reasons = [
        Reasons(
            id=entities[pair].id,
            name=entities[pair].name,
            description=entities[pair].description,
            probability=float(ranking.probabilities[pair]),
            score=float(totals[pair]),
            parts=[Part(group, TITLES[group], float(values[pair])) for group, values in parts.items()],
            word_pairs=attention.strongest(positions[pair], float(scales[pair]), WORD_PAIRS),
        )
        for pair in shown
    ]
    return Explanation(float(ranking.nil[0]), reasons, attention.heatmap(positions[shown[:3]].tolist()))


def _terms(
    model: TensorModel | PaperModel, featurizer: Featurizer, examples: Examples
) -> tuple[Bilinear, dict[str, Floats]]:
    """The bilinear part of one mention's scores, and the rest by group of features."""
    labelled = model.parameters.labelled
    if isinstance(model, PaperModel):
        return bilinear_of(featurizer, labelled, examples.views, replace(examples.pairs, features={})), {}
    evidence = Evidence.of(featurizer, model.start, examples, labelled, model.parameters.answers)
    kinds = examples.surroundings.kind[evidence.pairs.rows]
    groups: dict[str, Floats] = defaultdict(lambda: np.zeros(len(kinds)))
    for name, values in evidence.pairs.features.items():
        at_start = model.start.scores({name: values}, kinds)
        groups[group_of(name)] += model.scale * at_start + model.changes.get(name, 0) * values
    return evidence.bilinear, groups
