import pytest

from modeling.formats import read_documents
from modeling.records import Span, spans_of
from modeling.settings import STRATEGIES
from tests.cli.commands import lines, run, write


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_prints_unlabelled_pool_mentions_and_says_when_they_run_out(files, strategy):
    result = run(
        "select", "--kb", files.kb, "--documents", files.documents, "--count", 50, "--strategy", strategy
    )
    assert sorted(Span(**line) for line in lines(result.stdout)) == spans_of(read_documents(files.unlabelled))
    assert "only 5 unlabelled mentions" in result.stderr


def test_the_seed_fixes_the_picks(files):
    command = ["select", "--kb", files.kb, "--documents", files.pool, "--count", 4, "--strategy", "random"]
    first, again, other = (lines(run(*command, "--seed", seed).stdout) for seed in (1, 1, 2))
    assert len(first) == 4
    assert first == again != other


def test_mentions_are_detected_in_raw_text_with_a_kb_of_two_columns(tmp_path):
    (tmp_path / "kb.csv").write_text("id,name\n007,Paris\n")
    raw = write(tmp_path / "raw.jsonl", [{"id": "d", "text": "👩‍🔬 in Paris"}])
    result = run("select", "--kb", tmp_path / "kb.csv", "--documents", raw, "--count", 1)
    assert lines(result.stdout) == [{"document": "d", "start": 7, "end": 12}]
