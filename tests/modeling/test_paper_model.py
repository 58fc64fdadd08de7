"""`tensor-paper` against section 3.2, with the matrices A, W and Z written out."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from modeling.learning import train
from modeling.records import Candidate, labels_of, spans_of
from modeling.settings import Settings
from modeling.tensor import paper
from modeling.tensor.completion import THRESHOLD
from modeling.tensor.tuning import Tuning
from tests.modeling.literal import algorithm_1, softmax
from tests.modeling.sample import ENTITIES, corpus_of, document

GIVEN = tuple(map(Candidate, ["planet", "metal", "cat", "car"]))
TRAINING = [
    document("t1", "The probe saw [Mercury|planet] cross the sun.", GIVEN),
    document("t2", "The probe found [mercury|metal] in river fish.", GIVEN),
    document("t3", "A [jaguar|cat] took fish from the river in the forest.", GIVEN),
    document("t4", "Her [Jaguar|car] stood in the sun by the forest road.", GIVEN),
    document("t5", "The road follows the river to [Paris|paris].", GIVEN),
]
NEW = [
    document("n1", "A probe of the river found [mercury] again.", GIVEN),
    document("n2", "The [Jaguar] left the road for the forest.", GIVEN),
    document("n3", "[Mercury]", GIVEN),
]


class Literal:
    """The matrices of a trained linker, built by loops, and the paper's score."""

    def __init__(self, corpus, linker):
        self.corpus, self.profiles = corpus, corpus.featurizer.comparison.vectors.profiles
        stored, size = linker.model.parameters, self.profiles.shape[1]
        self.A, self.W, self.Z = defaultdict(float), np.zeros((size, size)), np.zeros((size, size))
        for (row, entity), value in stored.word_coefficients.todok().items():
            for cell in self.cells(stored.labelled.context_words[row], entity):
                self.A[cell] += float(value)
        for (row, entity), value in stored.coefficients.todok().items():
            described = paper.VECTOR_VARIANCE * value * self.profiles[entity]
            self.W += np.outer(stored.labelled.mention_vector[row], described)
            self.Z += np.outer(stored.labelled.context_vector[row], described)

    def cells(self, context_words, entity):
        return [(p, q) for p in context_words for q in self.corpus.kb.description_words[[entity]].indices]

    def completed(self):
        rows, columns = (sorted(set(side)) for side in zip(*self.A, strict=True))
        star, _ = algorithm_1(np.array([[self.A.get((p, q), 0) for q in columns] for p in rows]))
        cells = {(p, q): star[i, j] for i, p in enumerate(rows) for j, q in enumerate(columns)}
        return defaultdict(lambda: THRESHOLD, cells)

    def probabilities(self, span, ids, attention, completion_weight=0.0):
        views, scores = self.corpus.examples([span]).views, []
        star = self.completed() if completion_weight else None
        for entity in map(self.corpus.kb.position, ids):
            cells, b_e = self.cells(views.context_words[0], entity), self.profiles[entity]
            score = sum(attention[cell] for cell in cells)
            score += views.mention_vector[0] @ self.W @ b_e + views.context_vector[0] @ self.Z @ b_e
            if star and cells:
                score += completion_weight * np.mean([star[cell] - THRESHOLD for cell in cells])
            scores.append(score)
        return softmax(scores)


@pytest.fixture(scope="module")
def corpus(embeddings):
    return corpus_of(TRAINING + NEW, embeddings, ENTITIES)


def trained(corpus, completion):
    return train(corpus, labels_of(TRAINING), Settings(model="tensor-paper", completion=completion))


@pytest.mark.parametrize(("completion", "weight"), [("off", 0.0), ("published", 0.0), ("scaled", 3.0)])
def test_probabilities_are_those_of_the_papers_formula(corpus, completion, weight):
    linker = trained(corpus, completion)
    linker = replace(linker, model=replace(linker.model, tuning=Tuning(completion_weight=weight)))
    literal = Literal(corpus, linker)
    attention = literal.completed() if completion == "published" else literal.A.copy()

    for span, prediction in zip(spans_of(NEW), linker.predict(corpus, spans_of(NEW)), strict=True):
        found = {candidate.id: candidate.probability for candidate in prediction.candidates}
        assert found.keys() == {candidate.id for candidate in GIVEN}
        expected = literal.probabilities(span, found, attention, weight)
        np.testing.assert_allclose(list(found.values()), expected, rtol=1e-3)


def test_training_ends_where_the_penalised_likelihood_is_flat(corpus):
    """There each coefficient is its target less its probability. "Paris" is not among its own candidates."""
    linker = trained(corpus, "off")
    literal, stored = Literal(corpus, linker), linker.model.parameters
    for row, (span, label) in enumerate(sorted(labels_of(TRAINING).items())):
        ids = sorted({*(candidate.id for candidate in GIVEN), *label.entities})
        residuals = np.isin(ids, label.entities) - literal.probabilities(span, ids, literal.A)
        columns = [corpus.kb.position(entity) for entity in ids]
        np.testing.assert_allclose(stored.coefficients.toarray()[row, columns], residuals, atol=0.02)
    np.testing.assert_allclose(
        stored.word_coefficients.toarray(), paper.WORD_VARIANCE * stored.coefficients.toarray(), rtol=1e-5
    )


def test_context_and_description_words_are_unique_and_without_stop_words(corpus):
    (context,) = corpus.examples(TRAINING[2].spans).views.context_words
    assert sorted(context) == ["fish", "forest", "river", "took"]
    described = corpus.kb.description_words[[corpus.kb.position("cat")]]
    assert described.sum() == len(["spotted", "big", "cat", "rainforest", "type:animal"])
