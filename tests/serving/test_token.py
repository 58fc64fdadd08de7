import pytest

from modeling.errors import InputError
from tightlink.serving.app import create_app

TOKEN = "s3cret+="


@pytest.fixture(scope="module")
def guarded(served):
    return create_app(served, TOKEN).test_client()


@pytest.mark.parametrize(
    "path", ["/", "/link", "/reconcile", "/reconcile/suggest/entity", "/reconcile/entity"]
)
def test_nothing_is_answered_without_the_token(guarded, path):
    for url in path, f"{path}?token=", f"{path}?token=é", f"/token/wrong{path}":
        assert guarded.get(url, headers={"Authorization": "Bearer é"}).status_code == 401
    assert guarded.options(path).status_code == 200


@pytest.mark.parametrize("scheme", ["Bearer", "Token"])
def test_a_token_in_a_header_stays_out_of_the_manifest(guarded, scheme):
    response = guarded.get("/reconcile", headers={"Authorization": f"{scheme} {TOKEN}"})
    assert response.status_code == 200 and TOKEN not in response.text


@pytest.mark.parametrize("url", [f"/reconcile?token={TOKEN}", f"/token/{TOKEN}/reconcile"])
def test_a_token_in_the_address_is_carried_by_the_manifests_addresses(guarded, url):
    manifest = guarded.get(url).json
    where = manifest["suggest"]["entity"]
    assert guarded.get(f"{where['service_url']}{where['service_path']}?prefix=par").json["result"]
    assert "Capital of France" in guarded.get(manifest["preview"]["url"].replace("{{id}}", "paris")).text
    assert guarded.post(url, data={"queries": '{"q": {"query": "Paris"}}'}).json["q"]["result"]


def test_a_failure_is_logged_without_the_token(guarded, served, monkeypatch, caplog):
    monkeypatch.setattr(served, "link", None)
    response = guarded.post(f"/token/{TOKEN}/link?token={TOKEN}", json={"text": "a"})
    assert response.status_code == 500 and response.json["error"]
    assert "/link" in caplog.text and TOKEN not in caplog.text


@pytest.mark.parametrize("token", ["", "a b", "a/b", "é", ".."])
def test_a_token_that_no_address_could_hold_is_refused(served, token):
    with pytest.raises(InputError, match="letters, digits"):
        create_app(served, token)
