import os
import subprocess
import sys

import pytest

from tests.cli.commands import lines, run, write

DOCUMENTS = [
    {
        "id": "z",
        "text": "👩‍🔬 left\r\nZürich for Paris",
        "source": {"page": 3},
        "mentions": [
            {"start": 21, "end": 26, "entity": "paris", "note": "checked"},
            {"start": 10, "end": 16, "entity": None, "candidates": [{"id": "zurich", "prior": 0.9}]},
        ],
    },
    {"id": "none", "text": "Paris", "mentions": []},
    {"id": "a", "text": "A physician.", "role": "test", "mentions": [{"start": 2, "end": 11}]},
]
RAW = {"id": "raw", "text": "Ask the World Health Organization."}


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    return write(tmp_path_factory.mktemp("link") / "documents.jsonl", [*DOCUMENTS, RAW])


@pytest.fixture(scope="module")
def output(bundle, documents):
    return run("link", bundle, documents).stdout


def take_predictions(linked):
    return [mention.pop("prediction") for document in linked for mention in document["mentions"]]


def test_documents_come_back_in_order_with_every_key_and_a_prediction(output):
    linked = lines(output)
    predictions = take_predictions(linked)
    assert linked == [*DOCUMENTS, RAW | {"mentions": [{"start": 8, "end": 33}]}]
    assert [prediction["entity"] for prediction in predictions] == ["paris", "zurich", "doctor", "who"]
    confidence = predictions[1]["confidence"]
    assert predictions[1] == {
        "entity": "zurich",
        "confidence": confidence,
        "candidates": [{"id": "zurich", "name": "Zürich", "probability": confidence}],
    }


def test_labels_and_earlier_predictions_are_never_read(bundle, output, tmp_path):
    changed = lines(output)
    mentions = [mention for document in changed for mention in document["mentions"]]
    for mention, entity in zip(mentions, ["cat", "not-an-id", None, {"not": "a label"}], strict=True):
        mention |= {"entity": entity, "prediction": "stale"}
    again = run("link", bundle, write(tmp_path / "changed.jsonl", changed)).stdout
    assert take_predictions(lines(again)) == take_predictions(lines(output))


def test_a_bundle_works_offline_on_a_bare_machine_and_leaves_nothing_there(
    bundle, documents, output, tmp_path
):
    folders = {name: tmp_path / name for name in ["HF_HOME", "TIGHTLINK_CACHE_DIR", "TIGHTLINK_DATA_DIR"]}
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= folders | {"HF_HUB_OFFLINE": "1", "PYTHONIOENCODING": "ascii"}

    command = [sys.executable, "-m", "tightlink", "link", bundle, documents]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    assert result.returncode == 0, result.stderr
    found, expected = take_predictions(lines(result.stdout)), take_predictions(lines(output))
    assert [p["entity"] for p in found] == [p["entity"] for p in expected]
    assert [p["confidence"] for p in found] == pytest.approx([p["confidence"] for p in expected], abs=1e-3)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
