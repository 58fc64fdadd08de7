import json
import statistics
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from modeling.formats import document_json
from modeling.records import labels_of
from tests.cli.commands import run, write
from tests.modeling.sample import DEMO
from tightlink.cli import main
from tightlink.cli.plot import COLOURS

COMPARISON = "--model", "tensor,tensor-paper", "--strategy", "auto", "--strategy", "random"
SHORT = "--budgets", "0,10", "--seeds", 2


def arguments(folder, pool, test):
    return [
        *("simulate", "--kb", DEMO / "entities.jsonl"),
        *("--pool", write(folder / "pool.jsonl", map(document_json, pool))),
        *("--test", write(folder / "test.jsonl", map(document_json, test))),
    ]


def unlabelled(documents):
    return [replace(d, mentions=tuple(replace(m, label=None) for m in d.mentions)) for d in documents]


def simulated(folder, pool, test, *options):
    return json.loads(run(*arguments(folder, pool, test), "--json", *options).stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("simulated")


@pytest.fixture(scope="module")
def result(folder, halves):
    return simulated(folder, halves.pool, halves.test, *COMPARISON, *SHORT, "--plot", folder / "curves.png")


def test_json_has_a_curve_for_each_model_and_strategy_with_the_spread_over_seeds(result):
    assert [(curve["model"], curve["strategy"]) for curve in result["curves"]] == [
        (model, strategy) for model in ("tensor", "tensor-paper") for strategy in ("auto", "random")
    ]
    start, end = result["curves"][1]["points"]
    assert (start["labels"], start["in_kb"]["sd"], end["labels"]) == (0, 0, 10)
    errors = [seeded["calibration_error"] for seeded in end["runs"]]
    assert len(set(errors)) == 2
    assert end["calibration_error"] == {"mean": statistics.mean(errors), "sd": statistics.stdev(errors)}
    assert end["runs"][0]["overall"]["n"] == result["test"]


def test_the_table_gives_the_same_figures_as_percentages(result, halves, tmp_path):
    table = run(*arguments(tmp_path, halves.pool, halves.test), "--strategy", "random", *SHORT).stdout
    in_kb = result["curves"][1]["points"][1]["in_kb"]
    expected = f"tensor random 10 {100 * in_kb['mean']:.1f} ± {100 * in_kb['sd']:.1f}"
    assert table.splitlines()[2].split()[:6] == expected.split()


def test_the_plot_draws_the_strategies_that_were_run(result, folder):
    pixels = imread(folder / "curves.png")[:, :1000, :3]
    drawn = [(np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.003).sum() > 500 for colour in COLOURS[:5]]
    assert drawn == [True, False, False, False, True]


def test_pool_and_test_may_use_the_same_document_ids(result, halves, tmp_path):
    test = [replace(document, id=twin.id) for document, twin in zip(halves.test, halves.pool, strict=True)]
    assert simulated(tmp_path, halves.pool, test, *SHORT)["curves"] == result["curves"][:1]


def test_one_file_with_roles_can_be_both_pool_and_test(result, halves, tmp_path):
    both = halves.pool + [replace(document, role="test") for document in halves.test]
    assert simulated(tmp_path, both, both, *SHORT)["curves"] == result["curves"][:1]


def test_only_labelled_mentions_of_pool_documents_can_be_paid_for(halves, tmp_path):
    paid, audit, rest = halves.pool[:2], replace(halves.pool[2], role="audit"), unlabelled(halves.pool[3:])
    found = simulated(tmp_path, [*paid, audit, *rest], halves.test, "--budgets", 99, "--seeds", 1)
    (point,) = found["curves"][0]["points"]
    assert point["labels"] == found["pool"] == len(labels_of(paid))
    assert point["in_kb"]["sd"] is None


def test_in_kb_only_leaves_the_other_mentions_out_of_both_sides(result, halves, tmp_path):
    found = simulated(tmp_path, halves.pool, halves.test, "--in-kb-only", "--budgets", 0, "--seeds", 1)
    for side in "pool", "test":
        named = sum(bool(label.entities) for label in labels_of(getattr(halves, side)).values())
        assert found[side] == named < result[side]


def test_scoring_on_pool_documents_is_pointed_out(halves, tmp_path):
    output = run(*arguments(tmp_path, halves.pool, halves.pool[:3]), "--budgets", 0, "--seeds", 1)
    assert "The pool holds 3 of the 3 test documents" in output.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model tensor,oracle", "The model 'oracle' is not one of"),
        ("--strategy auto --strategy psychic", "The strategy 'psychic' is not one of"),
        ("--strategy ,", "The strategy '' is not one of"),
        ("--completion full", "The completion 'full' is not one of"),
        ("--budgets 0,fifty", "--budgets takes whole numbers"),
        ("--budgets -5", "--budgets takes whole numbers"),
        ("--budgets 50,1,000", "--budgets takes whole numbers"),
        ("--seeds 0", "--seeds must be between"),
        ("--plot curves.pdf", "ends in .png"),
        ("--plot missing/curves.png", "there is no folder missing"),
        ("--pool bare.jsonl", "bare.jsonl has no labelled mentions in its pool"),
        ("--test bare.jsonl", "bare.jsonl has no labelled mentions to score"),
    ],
)
def test_a_mistake_gets_one_sentence_before_any_encoding(options, message, halves, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "bare.jsonl", map(document_json, unlabelled(halves.pool)))
    command = [*arguments(tmp_path, halves.pool, halves.test), "--encoder", "./unopenable", *options.split()]
    monkeypatch.setattr(sys, "argv", ["tightlink", *map(str, command)])
    with pytest.raises(SystemExit, match=message):
        main()
