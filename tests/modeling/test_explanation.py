from dataclasses import replace

import numpy as np
import pytest

from modeling.insight.explanation import explain
from modeling.insight.feature_groups import TITLES, group_of
from modeling.learning import train
from modeling.records import spans_of
from modeling.settings import Settings
from tests.modeling.sample import corpus_of, document


@pytest.fixture(scope="module")
def taught(demo_labels):
    return dict(list(demo_labels.items())[:80])


@pytest.fixture(scope="module")
def linker(demo, taught):
    return train(demo, taught, Settings())


@pytest.mark.parametrize("completion", ["scaled", "published", "off"])
@pytest.mark.parametrize("model", ["tensor", "tensor-paper"])
def test_the_parts_sum_to_the_scores_that_the_linker_predicts_with(
    demo, demo_labels, taught, model, completion
):
    linker = train(demo, taught, Settings(model=model, completion=completion))
    tuning = replace(linker.model.tuning, sharpness=1.3, completion_weight=2.0)
    linker = replace(linker, model=replace(linker.model, tuning=tuning))
    spans = list(demo_labels)[-6:]
    for span, prediction in zip(spans, linker.predict(demo, spans), strict=True):
        explained = explain(linker, demo, span).candidates
        sums = np.array([sum(part.value for part in candidate.parts) for candidate in explained])
        logs = np.log([candidate.probability for candidate in prediction.candidates[: len(explained)]])
        assert explained[0].id == prediction.candidates[0].id
        assert sums == pytest.approx([candidate.score for candidate in explained], abs=1e-3)
        assert sums - sums[0] == pytest.approx(logs - logs[0], abs=2e-3)


def test_the_word_pairs_are_the_passages_and_descriptions_words_and_sum_to_their_part(
    demo, taught, linker, monkeypatch
):
    monkeypatch.setattr("modeling.insight.explanation.WORD_PAIRS", 10_000)
    span = next(iter(taught))
    examples, model = demo.examples([span]), linker.model
    without = replace(
        model, parameters=replace(model.parameters, word_coefficients=0 * model.parameters.answers)
    )
    best = explain(linker, demo, span).candidates[0]
    entity = demo.kb.entities[demo.kb.position(best.id)]

    (part,) = (part.value for part in best.parts if part.group == "word_pairs")
    assert part and sum(pair.value for pair in best.word_pairs) == pytest.approx(part, rel=1e-3)
    assert {pair.context for pair in best.word_pairs} <= set(examples.views.context_words[0])
    described = f"{entity.description.lower()} {' '.join(f'type:{name}' for name in entity.types)}"
    assert all(pair.description in described for pair in best.word_pairs)
    assert not explain(replace(linker, model=without), demo, span).candidates[0].word_pairs


def test_the_heatmap_shows_the_matrix_that_scores_and_completion_fills_unseen_cells(demo, taught, linker):
    guessed = 0
    for span in list(taught)[:5]:
        explanation = explain(linker, demo, span)
        heatmap = explanation.heatmap
        before, after = np.array(heatmap.before), np.array(heatmap.after)
        assert before.shape == after.shape == (len(heatmap.context_words), len(heatmap.description_words))
        assert set(heatmap.context_words[: heatmap.own_rows]) <= set(
            demo.examples([span]).views.context_words[0]
        )
        assert after.min() >= 0.1 - 1e-6 and after.max() <= 1
        guessed += ((before == 0) & (after > 0.1 + 1e-6)).sum()
        ratios = [
            pair.value
            / before[
                heatmap.context_words.index(pair.context), heatmap.description_words.index(pair.description)
            ]
            for pair in explanation.candidates[0].word_pairs
            if pair.context in heatmap.context_words and pair.description in heatmap.description_words
        ]
        assert ratios == pytest.approx(ratios[:1] * len(ratios), rel=1e-3)
    assert guessed


@pytest.mark.parametrize("candidates", [None, ()])
def test_a_linker_with_no_labels_explains_itself_even_with_no_candidate(embeddings, candidates):
    documents = [document("d", "To [Paris] by train.", candidates)]
    corpus = corpus_of(documents, embeddings)
    explanation = explain(train(corpus, {}, Settings()), corpus, spans_of(documents)[0])
    assert [candidate.id for candidate in explanation.candidates[:1]] == (
        ["paris"] if candidates is None else []
    )
    assert explanation.heatmap.before == explanation.heatmap.after == []


def test_features_fall_into_the_group_that_their_name_suggests():
    expected = {
        "exact_alias": "name",
        "string_alias": "meaning",
        "same_string": "memory",
        "context_profile": "context",
        "name_in_document": "document",
        "named_by_company": "company",
        "log_prior": "prominence",
        "nearest_anything_new": "memory",
        "unheard_feature": "other",
    }
    assert {feature: group_of(feature) for feature in expected} == expected
    assert set(expected.values()) <= TITLES.keys()
