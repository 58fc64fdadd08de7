import json
from dataclasses import replace
from urllib.parse import quote

import pytest

from tightlink import Linker
from tightlink.serving.reconciliation import Query, passage


def results(service, **query):
    return service.post("/reconcile", data={"queries": json.dumps({"q0": query})}).json["q0"]["result"]


def context(value):
    return [{"pid": "context", "v": value}]


def suggested(service, kind, prefix, **more):
    where = service.get("/reconcile").json["suggest"][kind]
    found = service.get(where["service_url"] + where["service_path"], query_string={"prefix": prefix, **more})
    return [entry["id"] for entry in found.json["result"]]


def test_the_manifest_is_open_to_other_origins(service):
    response = service.get("/reconcile/")
    assert (response.json["versions"], response.json["name"]) == (["0.2"], "Sample")
    assert {"id": "animal", "name": "animal"} in response.json["defaultTypes"]
    assert response.headers["Access-Control-Allow-Origin"] == "*"


def test_a_batch_is_answered_by_key_whether_posted_or_in_the_address(service):
    batch = {"queries": json.dumps({"a": {"query": "Zurich", "limit": 2}, "b": {"query": " paris "}})}
    answer = service.post("/reconcile", data=batch).json
    assert answer == service.get("/reconcile", query_string=batch).json
    assert [(r["id"] == "zurich", r["match"]) for r in answer["a"]["result"]] == [
        (True, True),
        (False, False),
    ]
    assert answer["b"]["result"][0]["id"] == "paris"


def test_context_decides_between_namesakes(service):
    for words, entity in ("liquid metal in a thermometer", "metal"), ("Mercury orbits the sun", "planet"):
        assert results(service, query="Mercury", properties=context(words))[0]["id"] == entity


def test_a_doubtful_or_unknown_name_is_no_match(service):
    for name in "Mercury", "Tbilisi":
        found = results(service, query=name)
        assert found and not any(result["match"] for result in found)


def test_a_card_can_make_matches_rarer(service, served, monkeypatch):
    monkeypatch.setattr(Linker, "card", replace(served.card, threshold=1.0))
    assert not results(service, query="Zurich")[0]["match"]


def test_a_type_rules_the_others_out(service):
    untyped = {result["id"]: result["score"] for result in results(service, query="Jaguar")}
    [cat] = results(service, query="Jaguar", type="animal", type_strict="should")
    assert cat["type"] == [{"id": "animal", "name": "animal"}] and cat["score"] > untyped["cat"]
    assert len(results(service, query="Jaguar", type=["animal", "company"])) == 2
    assert results(service, query="Jaguar", type=["animal", "company"], type_strict="all") == []
    assert not results(service, query="Paris", type="animal")[0]["match"]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("Ur", "Our ur-text on Ur", ("Our ur-text on Ur", [(15, 17)])),
        ("paris", "Parisians of PARIS", ("Parisians of PARIS", [(13, 18)])),
        ("巴黎", "我去巴黎", ("我去巴黎", [(2, 4)])),
        ("a(", [1990, {"id": "Q1", "name": "France"}, None], ("a(: 1990. France", [(0, 2)])),
    ],
)
def test_the_name_is_placed_in_or_before_its_context(name, value, expected):
    assert passage(Query(query=name, properties=context(value))) == expected


def test_a_cell_that_is_no_name_gets_no_candidates(service):
    for query in {"query": " "}, {"query": "a" * 2000}, {"properties": context("Paris")}:
        assert results(service, **query) == []


@pytest.mark.parametrize(
    "queries",
    ["", "[]", '{"q": 1}', '{"q": {"limit": -1}}', '{"q": {"limit": 1e999}}', '{"q": {"type": {}}}'],
)
def test_a_bad_batch_is_an_error_that_a_browser_may_read(service, queries):
    response = service.post("/reconcile", data={"queries": queries})
    assert response.status_code == 400 and response.json["error"]
    assert response.headers["Access-Control-Allow-Origin"] == "*"


def test_suggestions_follow_what_is_typed(service):
    assert suggested(service, "entity", "zur")[0] == "zurich"
    assert suggested(service, "entity", "paris", cursor=1) == suggested(service, "entity", "paris")[1:]
    assert suggested(service, "type", "ANI") == ["animal"]
    assert suggested(service, "property", "con") == ["context"]
    for prefix in "", '"(', "\0", "q" * 2000:
        assert suggested(service, "entity", prefix, cursor=10**30) == []


def test_the_preview_shows_an_entity_as_text(service):
    template = service.get("/reconcile").json["preview"]["url"]
    page = service.get(template.replace("{{id}}", quote("http://example.org/a#b&c", safe=""))).text
    assert "&lt;b&gt;Bold&lt;/b&gt; &amp; Sons" in page and "<script>" not in page
    assert service.get(template.replace("{{id}}", "nothing")).status_code == 404
