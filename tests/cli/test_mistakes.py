"""A mistake gives one sentence and a non-zero status, and writes nothing."""

import subprocess
import sys

import pytest

from tests.cli.commands import write
from tightlink.cli import main

TRAIN = "train --kb {kb} --documents {pool} --out out"
SELECT = "select --kb {kb} --documents {pool} --count 1"
MISTAKES = {
    f"{TRAIN} --kb missing.jsonl": "missing.jsonl: the file does not exist",
    f"{TRAIN} --kb empty.jsonl": "empty.jsonl: the file is empty",
    f"{TRAIN} --documents broken.jsonl": "broken.jsonl, line 2: ",
    f"{TRAIN} --documents unknown.jsonl": "unknown.jsonl, line 1: .*atlantis",
    f"{TRAIN} --model oracle": "The model 'oracle' is not one of tensor",
    f"{TRAIN} --encoder ./no/such/folder": "The encoder './no/such/folder' could not be",
    f"{TRAIN} --out .": "something other than a bundle",
    f"{TRAIN} --out empty.jsonl/out": "empty.jsonl",
    f"{SELECT} --strategy psychic": "The strategy 'psychic' is not one of auto",
    f"{SELECT} --seed -1": "The seed must be between",
    f"{SELECT} --documents outside.jsonl": "outside.jsonl, line 1: ",
    "link missing {pool}": "missing: there is no such bundle",
    "link {pool} {bundle}": "is not a Tightlink bundle",
    "link {bundle} broken.jsonl": "broken.jsonl, line 2: ",
    "evaluate {bundle} {unlabelled}": "has no labelled mentions",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "broken.jsonl").write_text('{"id": "a", "text": "Paris"}\n{"id": "b", "text": \n')
    for name, mention in ("unknown", {"end": 5, "entity": "atlantis"}), ("outside", {"end": 6}):
        write(
            tmp_path / f"{name}.jsonl", [{"id": "a", "text": "Paris", "mentions": [{"start": 0} | mention]}]
        )
    return tmp_path


@pytest.mark.parametrize("command", MISTAKES, ids=lambda command: command.replace(TRAIN, "train"))
def test_a_mistake_is_named_in_one_line(command, folder, files, bundle, monkeypatch, capsys):
    arguments = [word.format(bundle=bundle, **vars(files)) for word in command.split()]
    monkeypatch.setattr(sys, "argv", ["tightlink", *arguments])
    before = set(folder.iterdir())

    with pytest.raises(SystemExit, match=MISTAKES[command]) as raised:
        main()

    assert len(raised.value.code.splitlines()) == 1
    assert capsys.readouterr().out == ""
    assert set(folder.iterdir()) == before


def test_the_process_ends_with_that_line_and_no_traceback(files, tmp_path):
    missing = tmp_path / "missing.jsonl"
    arguments = ["train", "--kb", missing, "--documents", files.pool, "--out", tmp_path / "out"]
    result = subprocess.run([sys.executable, "-m", "tightlink", *arguments], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [f"{missing}: the file does not exist"]
