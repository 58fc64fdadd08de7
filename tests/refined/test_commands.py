import json
import shutil

import pytest

from modeling.formats import document_json, entity_json
from modeling.refined.fine_tuning import FineTuning
from tests.cli.commands import lines, run, write
from tests.modeling.sample import ENTITIES, LABELLED
from tests.refined.sample import POOL, TAUGHT
from tightlink import load


@pytest.fixture
def kb(tmp_path):
    return write(tmp_path / "kb.jsonl", map(entity_json, ENTITIES))


@pytest.fixture
def documents(tmp_path):
    return write(tmp_path / "documents.jsonl", map(document_json, TAUGHT + POOL))


@pytest.mark.parametrize("model", ["refined", "combined"])
def test_a_bundle_links_when_its_encoder_is_gone(model, kb, documents, tiny, tmp_path):
    encoder, bundle = shutil.copytree(tiny, tmp_path / "encoder"), tmp_path / "linker.zip"
    options = "--model", model, "--debias", "focal", "--preset", "cpu", "--encoder", encoder
    run("train", "--kb", kb, "--documents", documents, "--out", bundle, *options)
    shutil.rmtree(encoder)

    linked = {source["id"]: source for source in lines(run("link", bundle, documents).stdout)}
    assert [m["prediction"]["entity"] for m in linked["d4"]["mentions"][1:]] == ["paris", "zurich"]
    assert load(bundle).link("Paris", [(0, 5)])[0].candidates[0].id == "paris"


def test_simulate_draws_both_models_from_one_fine_tuning_a_budget(kb, documents, tiny, tmp_path, monkeypatch):
    finished, finish = [], FineTuning.linker
    monkeypatch.setattr(FineTuning, "linker", lambda run: finished.append(run) or finish(run))
    test = write(tmp_path / "test.jsonl", map(document_json, LABELLED))
    options = "--model", "refined,combined", "--budgets", "0,5", "--seeds", 1, "--encoder", tiny, "--json"
    result = run("simulate", "--kb", kb, "--pool", documents, "--test", test, *options)
    curves = json.loads(result.stdout)["curves"]
    assert [(c["model"], [p["labels"] for p in c["points"]]) for c in curves] == [
        ("refined", [0, 5]),
        ("combined", [0, 5]),
    ]
    assert len(finished) == 2
