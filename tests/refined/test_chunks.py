import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from modeling.records import Document, Entity, Mention
from tests.modeling.sample import document


@pytest.fixture(scope="module")
def chunker(finished):
    return finished.reader.chunker


@pytest.fixture(scope="module")
def spell(chunker):
    tokenizer = Tokenizer.from_str(chunker.definition)
    return lambda tokens: " ".join(map(tokenizer.id_to_token, tokens.tolist()))


def places_of(source):
    return [(source, span.start, span.end) for span in source.spans]


def test_the_masked_pass_changes_every_mention_token_and_nothing_else(chunker, spell):
    source = document("d", "She drove the [Zorblat] from [New York] to Paris.")
    (chunk,) = chunker.mentions(places_of(source)[:1], 64, 16, fixed=False)

    assert spell(chunk.tokens) == "[CLS] she drove the z ##or ##bla ##t from new york to paris . [SEP]"
    assert spell(chunk.without_mentions(chunker.mask).tokens) == (
        "[CLS] she drove the [MASK] [MASK] [MASK] [MASK] from [MASK] [MASK] to paris . [SEP]"
    )


def test_counterfactual_inference_masks_the_context_and_nothing_else(chunker, spell):
    (chunk,) = chunker.mentions(places_of(document("d", "From [New York] to it")), 64, 16, fixed=True)
    assert spell(chunk.without_context(chunker.mask).tokens) == "[CLS] [MASK] new york [MASK] [MASK] [SEP]"


def test_nested_mentions_share_a_chunk_and_keep_their_own_tokens(chunker, spell):
    source = Document("d", "👩‍🔬 at the University of Paris", (Mention(11, 30), Mention(25, 30)))
    (chunk,) = chunker.mentions(places_of(source), 64, 16, fixed=True)
    assert [spell(chunk.tokens[slice(*r)]) for r in chunk.ranges] == ["university of paris", "paris"]


def test_a_special_token_in_the_text_is_text(chunker, spell):
    (chunk,) = chunker.mentions(
        places_of(Document("d", "Paris [MASK]", (Mention(0, 5),))), 64, 16, fixed=True
    )
    assert spell(chunk.tokens) == "[CLS] paris [ mask ] [SEP]"


def test_a_description_is_its_name_and_what_it_adds_cut_to_length(chunker, spell):
    entities = [Entity("a", "Paris", "Paris"), Entity("b", "Paris", "big " * 9999), Entity("c", "\u200b")]
    assert [spell(chunk.tokens) for chunk in chunker.descriptions(entities, 6)] == [
        "[CLS] paris [SEP]",
        "[CLS] paris : big big [SEP]",
        "[CLS] [MASK] [SEP]",
    ]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text("ab \n巴\u200b.", min_size=1, max_size=120), st.data())
def test_any_mention_is_read_once_in_a_short_chunk_that_ignores_what_else_is_asked(chunker, text, data):
    starts = data.draw(st.sets(st.integers(0, len(text) - 1), min_size=1, max_size=8))
    mentions = tuple(Mention(start, data.draw(st.integers(start + 1, len(text)))) for start in starts)
    places = places_of(Document("d", text, mentions))

    chunks = chunker.mentions(places, 16, 3, fixed=True)

    assert sorted(np.concatenate([chunk.rows for chunk in chunks])) == list(range(len(places)))
    for chunk in chunks:
        assert len(chunk.tokens) <= 16
        for row, (first, last) in zip(chunk.rows, chunk.ranges, strict=True):
            assert 0 < first < last < len(chunk.tokens)
            assert chunk.surface[first:last].all()
            (alone,) = chunker.mentions([places[row]], 16, 3, fixed=True)
            assert alone.tokens.tolist() == chunk.tokens.tolist()
