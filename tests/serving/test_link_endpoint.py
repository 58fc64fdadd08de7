import json

import pytest

from tightlink.serving.limits import MAX_BODY_BYTES, MAX_CHARACTERS, MAX_SPANS, MAX_TEXTS

TEXT = "👩‍🔬 left Zürich for Paris"


def test_raw_text_is_linked_as_in_python(service, served):
    links = service.post("/link", json={"text": TEXT}).json["links"]
    assert [(TEXT[link["start"] : link["end"]], link["entity"]) for link in links] == [
        ("Zürich", "zurich"),
        ("Paris", "paris"),
    ]
    confidence = served.link(TEXT)[1].confidence
    assert links[1]["candidates"][0] == {"id": "paris", "name": "Paris", "probability": confidence}


def test_a_list_gives_a_list_whatever_the_content_type(service):
    body = json.dumps([{"text": TEXT, "spans": [[20, 25]]}, {"text": ""}]).encode("utf-8-sig")
    answers = service.post("/link", data=body, content_type="application/x-www-form-urlencoded").json
    assert [[link["entity"] for link in answer["links"]] for answer in answers] == [["paris"], []]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "Invalid JSON"),
        (b"\xff\xfe", "Invalid JSON"),
        pytest.param(b"[" * 5000, "Invalid JSON", id="deep"),
        (b'{"text": "\\ud83d"}', "Invalid JSON"),
        (b"7", "object"),
        (b"{}", "text: Field required"),
        (b'[{"text": 7}]', "0.text: "),
        (b'{"text": "a", "span": []}', "span: Extra"),
        (b'{"text": "a", "spans": [[0, true]]}', "spans.0.1: "),
        (b'{"text": "a", "spans": [[0, 2]]}', "outside the text"),
        (b'{"text": "a", "spans": [[0, 1001]]}', "1,000 characters"),
    ],
)
def test_a_bad_body_gets_its_cause(service, body, cause):
    response = service.post("/link", data=body)
    assert response.status_code == 400 and cause in response.json["error"]


def test_a_request_past_a_limit_is_refused(service):
    for body in (
        [{"text": ""}] * (MAX_TEXTS + 1),
        {"text": "a" * (MAX_CHARACTERS + 1)},
        {"text": "a", "spans": [[0, 1]] * (MAX_SPANS + 1)},
        {"text": "Paris " * (MAX_SPANS + 1)},
        {"text": "a" * MAX_BODY_BYTES},
    ):
        response = service.post("/link", json=body)
        assert response.status_code == 413 and "in parts" in response.json["error"]


def test_a_wrong_address_or_method_is_answered_in_json(service):
    assert "/link" in service.get("/nothing").json["error"]
    response = service.get("/link")
    assert response.status_code == 405 and "POST" in response.headers["Allow"] and response.json["error"]
