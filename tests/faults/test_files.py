"""A disk that fills up, files that rot, and when an answer reaches the disk."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.faults.disk import full
from tests.faults.processes import freeze_in_training, kill
from tests.team import insist, stored_versions

pytestmark = pytest.mark.slow


def test_the_disk_fills_up_and_is_cleared(site, team, capfd):
    complaints = 0

    def has_hurt_again_and_again():
        nonlocal complaints
        fill()
        complaints += len(
            re.findall("No space left|disk is full|File too large|disk I/O", capfd.readouterr().err)
        )
        return complaints > 5

    runner, _ = freeze_in_training(team)
    with full(site.data_dir.parent, site) as fill:
        runner.resume()
        team.wait_until(has_hurt_again_and_again)
    team.wait_for_training()
    team.check()


def rot(path):
    """Keeps its size, and changes its start and its middle."""
    content = bytearray(path.read_bytes())
    for at in (0, len(content) // 2):
        content[at : at + 64] = bytes(byte ^ 0xFF for byte in content[at : at + 64])
    path.write_bytes(content)


def test_the_cache_and_the_stored_models_are_damaged(site, team):
    runner, _ = freeze_in_training(team)
    models = stored_versions(site, team.project)
    cached = [path for path in Path(site.env["TIGHTLINK_CACHE_DIR"]).rglob("*") if path.is_file()]
    # With a shared database, hosts fill their caches from these.
    shards = [*site.data_dir.glob("files/projects/*/embeddings/*")]
    assert models and cached
    for path in [*models, *cached, *shards]:
        rot(path)
    # Its successor has nothing in memory.
    kill(runner)
    team.wait_for_training()
    team.check(damaged_files=models)


def test_a_damaged_bundle_is_not_served_and_the_next_export_is_whole(site, team):
    body = {"kind": "linker", "include_encoder": False}
    job = insist(site.api, "POST", f"{team.path}exports/", json=body)["job"]
    download = site.wait_for_job(job)["download"]
    [[name]] = site.sql("SELECT output FROM jobs_job WHERE id = %s", job)
    rot(site.data_dir / "files" / name)
    refusal = site.api.get(download)
    assert refusal.is_client_error and "damaged" in refusal.text
    team.check()


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_an_answer_is_synced_to_the_disk_before_it_is_acknowledged(site, team, tmp_path):
    """Killing a process cannot show this, as the system would still write what it had been given."""
    team.finish()
    insist(site.api, "PATCH", team.path, json={"budget": team.budget + 1})
    assignment = site.next_assignment(team.project)
    options = f"-f -y -s 5000 -e trace=pwrite64,fsync,fdatasync,sendto -p {site.process.pid} -o".split()
    with subprocess.Popen(
        ["strace", *options, tmp_path / "calls"], stderr=subprocess.PIPE, text=True
    ) as tracer:
        try:
            if "attached" not in tracer.stderr.readline():
                pytest.skip("strace may not attach to a process here")
            answer = {"kind": "nil", "note": "worth keeping"}
            site.api.put(f"assignments/{assignment['id']}/answer/", json=answer).raise_for_status()
        finally:
            tracer.terminate()

    before_the_reply, reply, _ = (tmp_path / "calls").read_text().partition("HTTP/1.1 200")
    assert reply and re.search(r"pwrite64\(\d+<\S+-wal>.*worth keeping", before_the_reply)
    assert re.search(r"sync\(\d+<\S+-wal>", before_the_reply.rpartition("pwrite64")[2])
