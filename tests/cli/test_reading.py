"""The commands take any format, with the reading options, and find mentions in raw text."""

import pytest

import tightlink
from modeling.errors import InputError
from tests.cli.commands import lines, run, write
from tests.modeling.tiny_tagger import tiny_token_model

KB = "Places\nA,B,C\nParis,p1,old1\nReading,r1,\nNameless\n"
KB_OPTIONS = ("--kb-header", 2, "--kb-column", "id=B", "--kb-column", "name=A", "--kb-column", "merged_ids=C")
PUBTATOR = "1|t|Lutetia is not Reading.\n1\t0\t7\tLutetia\tPlace\told1\n1\t15\t22\tReading\tPlace\tGEO:r1\n"


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "kb.csv").write_text(KB)
    (tmp_path / "labels.txt").write_text(PUBTATOR)
    return "--kb", tmp_path / "kb.csv", *KB_OPTIONS, "--skip-faults"


def test_select_reads_a_folder_of_texts_and_says_what_it_left_out(inputs, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "a.txt").write_text("Reading in Paris.")
    select = "select", *inputs, "--documents", tmp_path / "texts", "--count", 5, "--strategy", "random"
    result = run(*select, "--exclude", "reading")
    assert [(pick["start"], pick["end"]) for pick in lines(result.stdout)] == [(11, 16)]
    assert "kb.csv was read as CSV or TSV." in result.stderr
    assert "line 5: " in result.stderr


def test_a_bundle_finds_what_its_labels_and_flags_taught_it(inputs, tmp_path):
    out, labels = tmp_path / "linker", tmp_path / "labels.txt"
    model = "--detection-model", tiny_token_model(tmp_path / "tagger"), "--detection-type", "LOC"
    flags = "--match-ids", "--exclude", "Paris", *model, "--no-include-encoder"
    assert "on 2 labels" in run("train", *inputs, "--documents", labels, "--out", out, *flags).stderr

    text = "Ada left Paris for Lutetia and Tbilisi."
    links = tightlink.load(out).link(text)
    assert [text[link.start : link.end] for link in links] == ["Lutetia", "Tbilisi"]
    assert links[0].entity == "p1"

    (tmp_path / "notes.csv").write_text("one,two\nA long remark that is not the text,To Reading\n")
    [linked] = lines(run("link", out, tmp_path / "notes.csv", "--header", 1, "--column", "text=two").stdout)
    assert linked["mentions"][0]["prediction"]["entity"] == "r1"
    scores = run("evaluate", out, labels, "--match-ids", "--unknown-ids", "unlabelled", "--json")
    assert '"n": 1' in scores.stdout
    assert "Ids that the knowledge base lacks: 1." in scores.stderr


def test_simulate_reads_both_sides_with_the_options(inputs, tmp_path):
    labels = tmp_path / "labels.txt"
    flags = "--match-ids", "--budgets", 0, "--seeds", 1, "--json"
    assert '"test": 2' in run("simulate", *inputs, "--pool", labels, "--test", labels, *flags).stdout


def test_a_message_names_the_flag_that_this_command_has(tmp_path):
    (tmp_path / "kb.csv").write_text("colour,shape\nred,round\n")
    documents = write(tmp_path / "documents.jsonl", [{"text": "red"}])
    with pytest.raises(InputError, match="--kb-column id="):
        run("select", "--kb", tmp_path / "kb.csv", "--documents", documents, "--count", 1)


def test_help_puts_the_reading_options_under_headings():
    usual, reading = run("train", "--help").stdout.split("Reading the knowledge base:")
    assert "--out" in usual
    assert "--kb-sheet" in reading
    assert "--kb-sheet" not in usual
