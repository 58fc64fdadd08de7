import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from modeling.errors import InputError
from modeling.evaluation.report import evaluate
from modeling.features.embeddings import Embeddings
from modeling.learning import select, train
from modeling.linker import Linker
from modeling.records import Document, Entity, Label, Mention, labels_of, spans_of
from modeling.refined.fold import FoldScore, recommended
from modeling.refined.reader import Reader
from modeling.refined.weighing import Mixture
from modeling.settings import ENGLISH_ENCODER, Settings
from modeling.simulation import linkers
from tests.modeling.sample import ENTITIES, LABELLED, corpus_of, document
from tests.refined.sample import POOL, TAUGHT


def rows_read(encoder):
    """A list that gains the number of sequences in each of the encoder's passes."""
    counts = []
    encoder.register_forward_hook(lambda *passed: counts.append(len(passed[2].last_hidden_state)))
    return counts


def restored(linker, corpus, **changes):
    copy = Linker.from_bytes(linker.to_bytes(), corpus.kb)
    return replace(copy, model=replace(copy.model, **changes))


@pytest.mark.parametrize(("debias", "passes"), [("cft", 1), ("entity-masking", 1), ("cfi", 2)])
def test_one_pass_serves_all_the_mentions_of_a_chunk(linker, corpus, debias, passes):
    fresh = restored(linker, corpus, debias=debias)
    counts = rows_read(fresh.model.reader.network.mention_encoder)
    assert len(fresh.predict(corpus, LABELLED[3].spans)) == 3
    assert counts == [1] * passes


def test_an_entitys_vector_is_computed_once(linker, corpus):
    fresh = restored(linker, corpus)
    counts = rows_read(fresh.model.reader.network.description_encoder)
    for source in POOL + POOL:
        fresh.predict(corpus, source.spans)
    assert 0 < sum(counts) <= len(ENTITIES)


def test_one_fine_tuning_gives_all_three_models(linker, corpus, tiny):
    spans = spans_of(POOL)
    each = linker.predict_each(corpus, spans)
    assert each["refined"] != each["combined"] != each["tensor"]
    assert each["tensor"] == train(corpus, labels_of(TAUGHT), Settings(encoder=tiny)).predict(corpus, spans)
    for name, predictions in each.items():
        stored = Linker.from_bytes(linker.as_model(name).to_bytes(), corpus.kb)
        assert (stored.settings.model, stored.predict(corpus, spans)) == (name, predictions)


def test_a_stored_network_that_names_code_is_refused(linker):
    state = linker.model.reader.state()
    state["config"]["attn_implementation"] = "someone/kernel"
    with pytest.raises(InputError, match=r"encoder was not opened.*may hold or name code"):
        Reader.restore(state)


def test_the_tensors_fold_score_is_that_of_a_model_trained_without_the_fold(finished, linker, corpus):
    labels = labels_of(TAUGHT)
    places = {(source.id, start, end) for source, start, end in finished.course.judge.questions.places}
    fold = {span: labels.pop(span) for span in list(labels) if span in places}
    overall = evaluate(train(corpus, labels, Settings()), corpus, fold).overall

    scores = restored(linker, corpus).model.fold_scores
    assert set(scores) == {"tensor", "refined", "combined"}
    assert (scores["tensor"].labels, scores["tensor"].accuracy) == (
        overall.n,
        pytest.approx(overall.accuracy),
    )


def test_the_recommendation_goes_by_accuracy_then_loss_and_is_tensor_without_a_fold():
    scores = {"tensor": (0.9, 0.5), "refined": (0.8, 0.1), "combined": (0.9, 0.4)}
    assert recommended({name: FoldScore(50, *score) for name, score in scores.items()}) == "combined"
    assert recommended({}) == "tensor"


@pytest.mark.parametrize("helpful", [True, False])
def test_the_fold_gives_the_network_the_weight_that_it_earns(finished, helpful):
    judge = finished.course.judge
    pairs = judge.tensor.pairs
    right = judge.answers.toarray()[pairs.rows, pairs.entities] > 0
    scores = np.column_stack([np.where(right == helpful, 0, -5.0), np.zeros(len(right))])
    before = Mixture()
    after = judge.verdict(scores, np.ones(5)).mixture
    assert (after.entities[1] > before.entities[1]) == helpful


def test_the_tensor_model_chooses_the_mentions_for_a_fine_tuned_one(corpus, tiny):
    pool, settings, steps = labels_of(TAUGHT), Settings(model="refined", encoder=tiny), []
    ((_, fine_tuned),) = linkers(corpus, pool, [14], settings, lambda *step: steps.append(step))
    ((_, tensor),) = linkers(corpus, pool, [14], settings.while_labelling)

    assert fine_tuned.model.labelled_strings == tensor.model.labelled_strings
    assert steps.count(("Preparing to fine-tune", 0)) == 1
    picks = [select(corpus, list(pool), 3, s, labels={}) for s in (settings, settings.while_labelling)]
    assert picks[0] == picks[1]


def test_a_kb_of_ids_and_names_is_enough(tiny, tiny_embeddings):
    corpus = corpus_of(TAUGHT + POOL, tiny_embeddings, [Entity(e.id, e.name) for e in ENTITIES])
    linker = train(corpus, labels_of(TAUGHT), Settings(model="refined", encoder=tiny), pool=spans_of(POOL))
    assert [p.candidates[0].id for p in linker.predict(corpus, POOL[0].spans)] == ["doctor", "zurich"]


def test_the_papers_preset_trains_from_another_encoder_than_the_frozen_one(tiny):
    corpus = corpus_of(LABELLED)
    linker = train(corpus, labels_of(LABELLED), Settings(model="refined", encoder=tiny, preset="paper"))
    assert not linker.model.reader.network.anchored
    assert linker.predict(corpus, LABELLED[3].spans[1:2])[0].candidates[0].id == "paris"


def test_the_tensor_path_imports_no_torch():
    code = "import sys, modeling.simulation, modeling.bundle; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.slow
def test_a_2_mb_document_is_read_only_around_its_mentions(tiny, tiny_embeddings):
    filler = "Nothing much happened that day. " * 33_000
    text = f"Paris {filler}University of Paris {filler}"
    at = text.index("University")
    mentions = [(0, 5, "paris"), (at, at + 19, "paris-university"), (at + 14, at + 19, "paris")]
    source = Document("long", text, tuple(Mention(a, b, Label((entity,))) for a, b, entity in mentions))
    corpus = corpus_of([source], tiny_embeddings)
    linker = train(corpus, labels_of([source]), Settings(model="combined", encoder=tiny))
    counts = rows_read(linker.model.reader.network.mention_encoder)

    assert [p.entity for p in linker.predict(corpus, source.spans)] == [entity for *_, entity in mentions]
    assert sum(counts) == 2


@pytest.mark.slow
def test_a_large_kb_is_read_only_where_it_has_candidates(tiny):
    others = [Entity(f"e{number}", f"Place {number}", types=(f"t{number}",)) for number in range(50_000)]
    source = document("d", "From [Place 17|e17] to [Paris|paris].")
    corpus = corpus_of([source], None, ENTITIES + others)
    linker = train(corpus, labels_of([source]), Settings(model="refined", encoder=tiny))
    counts = rows_read(linker.model.reader.network.description_encoder)

    assert [p.entity for p in linker.predict(corpus, source.spans)] == ["e17", "paris"]
    assert sum(counts) <= 21
    assert len(linker.model.reader.types) == 1400


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_the_default_encoder_learns_to_tell_namesakes_by_their_context(seed):
    """The descriptions are swapped, so only the labels can put these right. The sentences are new ones."""
    planet, metal, cat, car = ENTITIES[:4]
    swaps = [(planet, metal), (metal, planet), (cat, car), (car, cat)]
    entities = [replace(other, id=entity.id) for entity, other in swaps] + ENTITIES[4:]
    plain = [
        document("ward", "The nurse mopped up the spilt [mercury|metal]."),
        document("zoo", "The [jaguar|cat] stalked a deer through the rainforest."),
        document("road", "A mechanic changed the tyres of the [Jaguar|car]."),
    ]
    # These repeat the wrong entity's description, which so few labels weaken but do not outweigh.
    quoting = [
        document("sky", "Through the telescope she saw [Mercury|planet] orbit the sun."),
        document("lab", "Drops of liquid [mercury|metal] leaked from an old thermometer."),
    ]
    corpus = corpus_of(TAUGHT + plain + quoting, Embeddings(ENGLISH_ENCODER, "cpu"), entities)
    truth = labels_of(plain + quoting)

    def chances_of_the_right_entities(labels):
        predictions = train(corpus, labels, Settings(model="refined", seed=seed)).predict(corpus, list(truth))
        return [
            sum(c.probability for c in prediction.candidates if c.id in label.entities)
            for prediction, label in zip(predictions, truth.values(), strict=True)
        ]

    untrained, trained = chances_of_the_right_entities({}), chances_of_the_right_entities(labels_of(TAUGHT))
    assert max(untrained) < 0.5 < min(trained[: len(plain)])
    assert np.greater(trained, untrained).all()
