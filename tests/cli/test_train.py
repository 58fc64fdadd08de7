import json
import zipfile

import tightlink
from tests.cli.commands import run


def trained(files, documents, out, *options):
    return run(
        "train", "--kb", files.kb, "--documents", documents, "--out", out, "--no-include-encoder", *options
    )


def test_test_and_audit_labels_are_not_trained_on(files, bundle, tmp_path):
    result = trained(files, files.pool, tmp_path / "pool")
    with zipfile.ZipFile(bundle) as archive:
        assert archive.read("model.safetensors") == (tmp_path / "pool" / "model.safetensors").read_bytes()
    assert result.stdout == ""
    assert "trained on 10 labels" in result.stderr


def test_no_labels_give_the_zero_label_linker(files, tmp_path):
    trained(files, files.unlabelled, tmp_path / "zero")
    assert not (tmp_path / "zero" / "encoder").exists()
    assert [link.entity for link in tightlink.load(tmp_path / "zero").link("Paris, France")] == ["paris"]


def test_the_manifest_says_what_was_trained(files, tmp_path):
    trained(files, files.pool, tmp_path / "paper", "--model", "tensor-paper", "--completion", "published")
    manifest = json.loads((tmp_path / "paper" / "manifest.json").read_text())
    assert (manifest["model"], manifest["labels"], manifest["entities"]) == ("tensor-paper", 10, 12)
