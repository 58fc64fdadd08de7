import pytest
from typer.testing import CliRunner

from modeling.errors import InputError
from tests.cli.commands import lines, run
from tightlink.cli import app


def test_a_kb_goes_to_standard_output_and_how_it_was_read_to_standard_error(tmp_path):
    path = tmp_path / "kb.tsv"
    path.write_text("Paris\tLutetia\tLutèce\tfr\tf\n", encoding="utf-8")
    columns = ["id=4", "name=1", "aliases=2", "aliases=3", "merged_ids=5"]
    result = run("convert", "kb", path, "--header", 0, *(f"--column={column}" for column in columns))
    [entity] = lines(result.stdout)
    assert (entity["id"], entity["aliases"], entity["merged_ids"]) == ("fr", ["Lutetia", "Lutèce"], ["f"])
    assert "Read as CSV or TSV. Entities: 1.\nThere is no header row." in result.stderr


def test_every_fault_is_listed_and_labels_are_matched_to_a_kb(tmp_path):
    kb, path = tmp_path / "kb.csv", tmp_path / "d.txt"
    kb.write_text("id,name\nD1,Oz\n")
    path.write_text("d|t|Oz Ur\nd\t0\t2\tOz\tPlace\tMESH:D1\nd\t2\t4\tUr\tPlace\tD1\n")
    refused = CliRunner().invoke(app, ["convert", "documents", str(path), "--kb", str(kb)])
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert [line[:6] for line in refused.stderr.splitlines()] == ["line 2", "line 3"]

    result = run("convert", "documents", path, "--kb", kb, "--match-ids", "--skip-faults")
    assert [mention["entity"] for mention in lines(result.stdout)[0]["mentions"]] == ["D1"]
    assert '"MESH:D1" was read as "D1"' in result.stderr
    assert "line 3: the offsets 2–4" in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"), [("--column=text", "FIELD=COLUMN"), ("--match-ids", "add --kb")]
)
def test_a_mistaken_flag_is_named(flags, message):
    with pytest.raises(InputError, match=message):
        run("convert", "documents", "d.csv", flags)
