"""Spoilt bundles, and spoilt requests to `serve-linker`."""

import hashlib
import json

import numpy as np
import pytest
import safetensors.numpy

import tightlink
from modeling.bundle import layout, save_bundle
from modeling.features.embeddings import Embeddings
from modeling.learning import train
from modeling.records import labels_of
from modeling.settings import Settings
from tests.modeling.sample import LABELLED, corpus_of
from tests.modeling.tiny_tagger import tiny_token_model
from tests.security.damage import PIECES, damaged, damaged_bytes, damaged_value, rounds, unzipped, zipped
from tightlink.serving.app import create_app

pytestmark = pytest.mark.slow

TEXT = {"text": "A Jaguar in Paris", "spans": [[2, 8], [12, 17]]}
CONTEXT = {"pid": "context", "v": ["A Jaguar in Paris", {"id": "a", "name": "b"}]}
QUERIES = {
    "q": {"query": "Jaguar", "type": ["car"], "type_strict": "any", "limit": 2, "properties": [CONTEXT]}
}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """With an encoder so small that opening it hundreds of times is quick."""
    folder = tmp_path_factory.mktemp("fuzzed")
    settings = Settings(encoder=str(tiny_token_model(folder / "encoder")))
    embeddings = Embeddings(settings.encoder, "cpu", cached=False)
    linker = train(corpus_of(LABELLED, embeddings), labels_of(LABELLED), settings)
    save_bundle(folder / "bundle.zip", linker, embeddings, threshold=0.5)
    return folder / "bundle.zip"


def damaged_arrays(data, random):
    arrays = safetensors.numpy.load(data)
    if "json" in arrays and random.random() < 0.6:
        arrays["json"] = np.frombuffer(damaged(arrays["json"].tobytes(), random, ".json"), np.uint8)
    else:
        name = random.choice(sorted(arrays))
        array = arrays.pop(name)
        forms = [array.ravel(), array.ravel()[:0], array.astype(bool), np.array(1.0), array[None]]
        arrays |= random.choice([{}, *({name: form} for form in forms)])
    return safetensors.numpy.save(arrays)


def test_a_spoilt_bundle_works_or_is_refused(bundle, tmp_path, random, faults):
    path, files = tmp_path / "spoilt.zip", unzipped(whole := bundle.read_bytes())
    for number in rounds(200):
        manifest = damaged(files[layout.MANIFEST], random, layout.MANIFEST)
        # The end of a zip lists its files.
        listing = whole[:-800] + damaged_bytes(whole[-800:], random)
        path.write_bytes(zipped(files | {layout.MANIFEST: manifest}) if number % 3 else listing)
        with faults.noted(manifest if number % 3 else listing[-800:]):
            service = create_app(tightlink.load(path)).test_client()
            service.application.testing = True
            assert service.get("/").status_code == service.post("/link", json=TEXT).status_code == 200
            assert service.post("/reconcile", data={"queries": json.dumps(QUERIES)}).status_code == 200
    assert not faults, str(faults)


def test_a_spoilt_bundle_with_the_right_checksums_opens_or_is_refused(bundle, tmp_path, random, faults):
    path, files = tmp_path / "spoilt.zip", unzipped(bundle.read_bytes())
    for _ in rounds(300):
        manifest = json.loads(files[layout.MANIFEST])
        name = random.choice([*manifest["files"], layout.MODEL, layout.VECTORS])
        is_arrays = name.endswith(".safetensors")
        data = damaged_arrays(files[name], random) if is_arrays else damaged(files[name], random, name)
        manifest["files"][name] = hashlib.sha256(data).hexdigest()
        path.write_bytes(zipped(files | {name: data, layout.MANIFEST: json.dumps(manifest)}))
        with faults.noted((name, data)):
            tightlink.load(path)
    assert not faults, str(faults)


def test_a_spoilt_request_gets_an_answer_or_a_refusal(bundle, random, faults):
    app = create_app(tightlink.load(bundle), "secret")
    app.testing = True
    service = app.test_client()
    for _ in rounds(300):
        texts = damaged(
            json.dumps(random.choice([TEXT, [TEXT, {"text": "Paris"}]])).encode(), random, ".json"
        )
        queries = json.dumps(damaged_value(QUERIES, random))
        piece = "".join(f"%{byte:02x}" for byte in random.choice(PIECES))
        kind = random.choice(["entity", "type", "property"])
        for method, address, options in [
            ("POST", "link", {"data": texts}),
            ("POST", "reconcile", {"data": {"queries": queries}}),
            ("POST", "reconcile", {"data": texts, "content_type": "multipart/form-data; boundary=a"}),
            (
                "GET",
                f"reconcile/suggest/{kind}?prefix={piece}&cursor={random.choice([piece, 0, 10**30])}",
                {},
            ),
            ("GET", random.choice(["reconcile?queries=", "reconcile/entity?id=", "?token=", ""]) + piece, {}),
        ]:
            with faults.noted((address, options)):
                assert service.open(f"/token/secret/{address}", method=method, **options).status_code < 500
        with faults.noted(piece):
            assert service.get(f"/token/{piece}/link").status_code == 401
    assert not faults, str(faults)
