"""Texts that break offsets, tokenizers or memory elsewhere."""

import numpy as np
import pytest

from modeling.learning import train
from modeling.records import Document, Mention
from modeling.settings import Settings
from tests.modeling.sample import candidate_ids, corpus_of, document


def best(embeddings, text):
    corpus = corpus_of([text], embeddings)
    predictions = train(corpus, {}, Settings()).predict(corpus, text.spans)
    assert all(0 <= prediction.confidence <= 1 for prediction in predictions)
    return [candidate_ids(prediction)[0] for prediction in predictions]


@pytest.mark.parametrize(
    "marked",
    [
        "👩‍🔬 met 𝒜da in [Paris]",
        "a\r\nb\r\n[Paris]",
        "سافرت إلى [باريس] أمس",
        "我昨天去了[巴黎]旅游",
        "<b>[Paris]</b>",
    ],
)
def test_any_script_is_linked(embeddings, marked):
    assert best(embeddings, document("d", marked)) == ["paris"]


def test_nested_mentions_are_linked_separately(embeddings):
    nested = Document("d", "University of Paris", (Mention(0, 19), Mention(14, 19)))
    assert best(embeddings, nested) == ["paris-university", "paris"]


@pytest.mark.parametrize(
    "marked", ["[ ]", "a[\u200b]", "[👩‍🔬]", "Pa[r]is", "[" + "very long " * 150 + "]"], ids=len
)
def test_a_mention_that_is_no_word_still_gets_a_prediction(embeddings, marked):
    assert len(best(embeddings, document("d", marked))) == 1


def test_both_ends_of_a_long_document_are_linked(embeddings):
    long = document("d", "[Zurich] is calm. " + "Nothing happened that day. " * 8000 + "We left for [Paris].")
    assert best(embeddings, long) == ["zurich", "paris"]


def test_a_mentions_vector_comes_from_its_own_words(embeddings):
    text = document(
        "d", "👩‍🔬𝒜\r\n" * 20 + "It rained. " * 60 + "A [physician] saw a [jaguar] in [Switzerland]."
    )
    (rows,) = embeddings.documents([text])
    cosines = rows[1:4] @ embeddings.texts(text.surfaces).T
    assert np.argmax(cosines, axis=1).tolist() == [0, 1, 2]
