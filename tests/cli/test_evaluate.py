import json

import pytest

from modeling.formats import document_json
from modeling.records import Candidate
from tests.cli.commands import run, write
from tests.modeling.sample import document


@pytest.fixture
def scored(tmp_path):
    """Two mentions are right, one has no right candidate, and one is unlabelled."""
    documents = [
        document("right", "[Paris|paris] and [Zurich|zurich] and [Mercury]", role="test"),
        document("missed", "A [physician|doctor].", (Candidate("cat", 1.0),)),
    ]
    return write(tmp_path / "scored.jsonl", map(document_json, documents))


def test_json_gives_fractions_with_sample_sizes_and_intervals(bundle, scored):
    report = json.loads(run("evaluate", bundle, scored, "--json").stdout)
    for name in "overall", "in_kb", "sha", "top", "seen", "unseen", "candidate_recall":
        assert report[name].keys() == {"n", "accuracy", "low", "high"}
    assert report["in_kb"]["n"] == 3
    assert report["in_kb"]["low"] < report["in_kb"]["accuracy"] == 2 / 3 < report["in_kb"]["high"]
    assert report["nil"].keys() == report["in_kb_micro"].keys() == {"precision", "recall", "f1"}
    assert report["nil"]["recall"] is None
    assert 0 <= report["calibration_error"] <= 1


def test_the_table_gives_percentages(bundle, scored):
    (row,) = [
        line for line in run("evaluate", bundle, scored).stdout.splitlines() if "In-KB accuracy" in line
    ]
    assert (row.split()[2], row.split()[-1]) == ("66.7%", "3")
