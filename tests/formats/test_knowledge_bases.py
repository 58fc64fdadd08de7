import json

import pytest

from modeling.errors import InputError
from modeling.formats import ReadOptions, load_kb, read_kb
from modeling.records import Entity
from tests.formats.samples import PREFIXES

OBO = r"""[Term]
id: P:1
name: 5'-{odd} \! name ! a comment
alt_id: P:0
def: "A \"word\".\nMore." [a source, with a flaw
exact_synonym: "old style" []
creation_date: last spring
is_a: X:9 {source="x"} ! elsewhere

[Term]
id: P:2
name: gone
is_obsolete: true
replaced_by: P:3

[Term]
id: P:3
is_obsolete: true
replaced_by: P:1
"""
SKOS = (
    PREFIXES
    + """:1 a skos:Concept; skos:prefLabel "city"@en-GB, "ville"@fr; skos:altLabel "cité"@fr;
  skos:narrower :2 .
:2 a skos:Concept; skos:prefLabel "Oz"@en; skos:exactMatch <X:2> .
:3 a skos:Concept; owl:deprecated true; dct:isReplacedBy :2 .
"""
)
OWL = (
    PREFIXES
    + """<P:all> a owl:Ontology; owl:imports <missing.ttl> .
<http://purl.obolibrary.org/obo/P_1> a owl:Class; rdfs:label "place"; rdfs:subClassOf owl:Thing .
<http://example.org/a#MarketTown> a owl:Class;
  rdfs:subClassOf <http://purl.obolibrary.org/obo/P_1>, [a owl:Restriction] .
:ely a <http://example.org/a#MarketTown>; rdfs:label "Ely" .
"""
)


def test_obo_leaves_out_obsolete_terms_and_follows_their_replacements(saved):
    reading = load_kb(saved("kb.obo", OBO))
    assert reading.records == [Entity("P:1", "5'-{odd} ! name", 'A "word".\nMore.', ("old style",), ("X:9",))]
    assert reading.merged == {"P:0": "P:1", "P:2": "P:1", "P:3": "P:1"}
    assert "Obsolete terms, left out: 2." in reading.notes


def test_skos_is_read_in_the_chosen_language(saved):
    path = saved("kb.ttl", SKOS)
    assert read_kb(path) == [Entity("P:1", "city"), Entity("P:2", "Oz", types=("city",))]
    french = load_kb(path, options=ReadOptions(language="fr"))
    assert french.records == [
        Entity("P:1", "ville", aliases=("cité",)),
        Entity("P:2", "Oz", types=("ville",)),
    ]
    assert french.counts["Entities named in another language"] == 1
    assert (french.merged, french.languages) == ({"X:2": "P:2", "P:3": "P:2"}, ("en", "fr"))
    with pytest.raises(InputError, match='no names in the language "de", only in "en", "fr"'):
        read_kb(path, options=ReadOptions(language="de"))


def test_owl_gives_its_classes_and_on_request_its_individuals(saved):
    path = saved("kb.owl", OWL)
    classes = [
        Entity("P:1", "place"),
        Entity("http://example.org/a#MarketTown", "Market Town", types=("place",)),
    ]
    assert read_kb(path) == classes
    ely = Entity("P:ely", "Ely", types=("Market Town",))
    assert read_kb(path, options=ReadOptions(individuals=True)) == [*classes, ely]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("kb.ttl", SKOS + ":4 a .", "line 12: invalid Turtle"),
        ("kb.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("kb.obo", "[Term]\nname: x\n", 'line 1: a term needs exactly one "id:"'),
        ("kb.json", '{"@context": "context.json", "@graph": []}', "JSON-LD"),
        ("kb.json", '[\n{"id": 1, "name": "a"},\n\n{"id": 2}\n]', 'line 4: "name" is missing'),
    ],
)
def test_a_fault_is_named(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read_kb(saved(name, content))


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "shape",
    [
        [{"ID": "Q1", "label": "Oz"}],
        {"name": "Our places", "entities": [{"id": "Q1", "name": "Oz"}]},
        {"version": 2, "places": [{"qid": "Q1", "title": "Oz"}]},
        {"Q1": {"name": "Oz"}},
        {"Q1": "Oz"},
        {"id": "Q1", "name": "Oz"},
    ],
)
def test_json_may_list_its_entities_or_key_them(saved, shape, indent):
    assert read_kb(saved("kb.json", json.dumps(shape, indent=indent))) == [Entity("Q1", "Oz")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("kb.csv", "id,name,Former IDs\n1,a,0|2\n2,b,\n"),
        ("kb.jsonl", '{"id": 1, "name": "a", "merged_ids": [0, 2]}\n{"id": 2, "name": "b"}'),
    ],
)
def test_merged_ids_are_returned_unless_they_are_still_in_use(saved, name, content):
    assert load_kb(saved(name, content)).merged == {"0": "1"}
