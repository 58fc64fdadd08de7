import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.errors import InputError
from modeling.formats import document_json, entity_json, read_documents, read_kb, write_lines
from modeling.records import (
    NIL,
    NOT_A_MENTION,
    Candidate,
    Document,
    Entity,
    Label,
    Mention,
    Prediction,
    RankedEntity,
)

KB = '{"id": "Q1", "name": "Besançon", "aliases": ["Vesontio"]}\n{"id": 7, "name": "Café – “Noir”"}\n'
ENTITIES = [Entity("Q1", "Besançon", aliases=("Vesontio",)), Entity("7", "Café – “Noir”")]
DOCUMENT = {
    "id": "d1",
    "text": "a b c d e f",
    "source": {"page": [1, 2**70]},
    "role": "pool",
    "mentions": [
        {"start": 0, "end": 1, "text": "a", "note": "unlabelled"},
        {"start": 2, "end": 3, "entity": None, "candidates": []},
        {"start": 4, "end": 5, "entity": "Q1", "candidates": [{"id": "Q1", "prior": 0.8}, {"id": "7"}]},
        {"start": 6, "end": 7, "entities": ["Q1", "7"]},
        {"start": 8, "end": 9, "rejected": True},
    ],
}


def written(records):
    stream = io.StringIO()
    write_lines(records, stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        KB,
        KB.rstrip(),
        KB.replace("7", "7.0"),
        KB.encode("utf-8-sig"),
        KB.encode("utf-16"),
        KB.encode("cp1252"),
        KB.replace("\n", "\r\n"),
        "\n" + KB.replace("\n", "\n  \n"),
        KB.replace("\n", "\n\ufeff"),
    ],
)
def test_a_kb_reads_the_same_however_it_was_saved(saved, content):
    assert read_kb(saved("kb.jsonl", content)) == ENTITIES


def test_an_entity_survives_writing_and_reading(saved):
    entity = Entity("Q1", "Paris", "A city.", ("Lutetia",), ("city",), 1200.0, proposed=True)
    assert read_kb(saved("kb.jsonl", written([entity_json(entity)]))) == [entity]


def test_an_alias_stands_in_for_a_blank_name(saved):
    [entity] = read_kb(saved("kb.jsonl", '{"id": "1", "name": "", "aliases": ["Monaco"]}'))
    assert entity.name == "Monaco"


def test_every_kind_of_label_and_candidate_is_told_apart(saved):
    [document] = read_documents(saved("d.jsonl", json.dumps(DOCUMENT)), known={"Q1", "7"})
    assert [(mention.label, mention.candidates) for mention in document.mentions] == [
        (None, None),
        (NIL, ()),
        (Label(("Q1",)), (Candidate("Q1", 0.8), Candidate("7"))),
        (Label(("Q1", "7")), None),
        (NOT_A_MENTION, None),
    ]


@pytest.mark.parametrize("labels", [True, False])
def test_a_document_is_written_back_with_all_its_keys(saved, labels):
    [document] = read_documents(saved("d.jsonl", json.dumps(DOCUMENT)), labels=labels)
    assert document_json(document) == DOCUMENT


def test_numbers_may_be_quoted_or_written_as_floats(saved):
    record = {"id": 1, "text": "Paris"} | span("0", 5.0, candidates=[{"id": 7, "prior": "0.125"}])
    [document] = read_documents(saved("d.jsonl", json.dumps(record)), known={"7"})
    assert document == Document("1", "Paris", (Mention(0, 5, candidates=(Candidate("7", 0.125),)),))


def test_labels_can_be_left_unread_and_unchecked(saved):
    line = '{"id": "d", "text": "a", "mentions": [{"start": 0, "end": 1, "entity": "gone"}]}'
    [document] = read_documents(saved("d.jsonl", line), known={"Q1"}, labels=False)
    assert document.mentions == (Mention(0, 1, extra={"entity": "gone"}),)


def test_no_mentions_differs_from_mentions_yet_to_be_detected(saved):
    lines = '{"id": "a", "text": "x"}\n{"id": "b", "text": "x", "mentions": []}'
    assert [document.mentions for document in read_documents(saved("d.jsonl", lines))] == [None, ()]


def test_a_documents_own_role_wins_over_the_files(saved):
    lines = '{"id": "a", "text": "x"}\n{"id": "b", "text": "x", "role": "audit"}'
    documents = read_documents(saved("d.jsonl", lines), role="test")
    assert [document.role for document in documents] == ["test", "audit"]


@pytest.mark.parametrize("text", ["👩‍🔬 met 𝒜da in Paris", "a\r\nb\r\nParis", "a\u2028b\x85Paris"])
def test_offsets_count_code_points_in_the_text_as_given(saved, text):
    record = {"id": "d", "text": text, "mentions": [{"start": len(text) - 5, "end": len(text)}]}
    [document] = read_documents(saved("d.jsonl", json.dumps(record, ensure_ascii=False)))
    assert document.text[document.mentions[0].start :] == "Paris"
    assert len(written([document_json(document)]).splitlines()) == 1


def test_a_prediction_replaces_an_earlier_one():
    document = Document("d", "Paris", (Mention(0, 5, extra={"prediction": "old"}),))
    prediction = Prediction(None, 0.6, (RankedEntity("Q1", "Paris", 0.4),))
    assert document_json(document, [prediction])["mentions"][0]["prediction"] == {
        "entity": None,
        "confidence": 0.6,
        "candidates": [{"id": "Q1", "name": "Paris", "probability": 0.4}],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "Q2", "name": "x"', "invalid JSON"),
        ('[{"id": "Q2", "name": "x"}]', "not a list"),
        ("{", "invalid JSON"),
        ('"Q2"', "expected a JSON object"),
        ('{"ID": "Q2"}', '"id" is missing (the keys are "ID")'),
        ('{"id": " ", "name": "x"}', '"id" is blank'),
        ('{"id": true, "name": "x"}', "must be a string, not true"),
        ('{"id": 7, "name": "x"}', '"7" is a duplicate of line 2'),
        ('{"id": "Q2", "name": ""}', "blank name"),
        ('{"id": "Q2", "name": "x", "aliases": "a, b"}', '"aliases" must be a list'),
        ('{"id": "Q2", "name": "x", "popularity": NaN}', "not NaN"),
        ('{"id": "Q2", "name": "x", "popularity": -1}', "0 or more"),
        (r'{"id": "Q2", "name": "x\ud83d"}', "surrogate"),
        (r'{"id": "Q2", "name": "x\u0000"}', "NUL"),
        pytest.param(f'{{"id": "{"x" * 501}", "name": "x"}}', "limit is 500", id="long id"),
        pytest.param(f'{{"id": "Q2", "name": "x", "popularity": {"9" * 400}}}', "finite", id="huge"),
        pytest.param(f'{{"id": {"9" * 5000}}}', "too many digits", id="enormous"),
        pytest.param('{"a":' * 100_000, "nested", id="bottomless"),
    ],
)
def test_a_bad_entity_is_refused_with_its_file_line_and_cause(saved, line, cause):
    with pytest.raises(InputError, match=r"^kb\.jsonl, line 4: ") as error:
        read_kb(saved("upload", f"{KB}\n{line}"), name="kb.jsonl")
    assert cause in str(error.value)


def span(start=0, end=5, **keys):
    return {"mentions": [{"start": start, "end": end, **keys}]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "d1"}, "duplicate of line 1"),
        ({"id": "stored"}, "already in the project"),
        ({"text": None}, '"text" must be a string'),
        ({"role": "train"}, '"role" must be'),
        ({"score": [float("inf")]}, "Infinity"),
        ({"tree": json.loads("[" * 40 + "]" * 40)}, "nested"),
        ({"mentions": [[0, 5]]}, "expected an object"),
        ({"mentions": span()["mentions"] * 2}, "in mention 2, the span 0–5 is a duplicate"),
        (span(end=99), "outside the text of 11 characters"),
        (span(end=10**30), "outside the text"),
        (span(start=-1), "outside the text"),
        (span(start=5), "is empty"),
        (span(5, 6), "is blank"),
        (span(start=False), "whole number, not false"),
        (span(end=4.5), "whole number"),
        (span(text="Texas"), 'cover "Paris", not "Texas"'),
        (span(entity="Q9"), 'entity "Q9" is unknown'),
        (span(entity="Q1|7"), 'name several entities as "entities"'),
        (span(entity="Q1", entities=["7"]), "disagree"),
        (span(entity="Q1", rejected=True), "yet an entity is named"),
        (span(entities=[]), '"entities" is empty'),
        (span(candidates=[{"id": "Q9"}]), 'candidate "Q9" is unknown'),
        (span(candidates=["Q1", "Q1"]), "duplicate"),
        (span(candidates=[{"id": "Q1", "prior": 80}]), "from 0 to 1"),
    ],
)
def test_a_bad_document_is_refused_with_its_file_line_and_cause(saved, change, cause):
    lines = f"{json.dumps(DOCUMENT)}\n{json.dumps({'id': 'd2', 'text': 'Paris Texas'} | change)}"
    with pytest.raises(InputError, match=r"d\.jsonl, line 2: ") as error:
        read_documents(saved("d.jsonl", lines), known={"Q1", "7"}, taken={"stored"})
    assert cause in str(error.value)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=())),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "prior"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(["start", "end", "text", "entity", "entities", "candidates", "other"]), ANY_JSON)
def test_any_value_is_either_refused_or_survives_a_round_trip(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text(json.dumps({"id": "d", "text": "Paris"} | span(**{key: value})))
    try:
        [document] = read_documents(path, name="d")
    except InputError as error:
        assert str(error).encode().startswith(b"d, line 1: ")
    else:
        path.write_text(written([document_json(document)]), encoding="utf-8")
        assert read_documents(path) == [document]
