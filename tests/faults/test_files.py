"""A disk that fills up, files that rot, and when an answer reaches the disk."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.faults.disk import full
from tests.faults.processes import kill
from tests.stack import Stack
from tests.team import insist, start_export, stored_versions

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("faults")]


def test_the_disk_fills_up_and_is_cleared(site, team, hold_training):
    """On SQLite answers are refused meanwhile. PostgreSQL has a disk of its own, and goes on taking them."""
    training = hold_training()

    def job(column):
        return site.sql(f"SELECT {column} FROM jobs_job WHERE id = %s", training.job)[0][0]

    def has_hurt_again_and_again():
        fill()
        if isinstance(site, Stack):
            return job("attempt") > 3 and "the disk is full" in job("step")
        return sum("because the disk" in refusal for refusal in team.refusals) > 5

    if not isinstance(site, Stack):
        # Or SQLite could go on for a while in the space that its log already has.
        site.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with full(site.data_dir.parent, site) as fill:
        training.release()
        team.wait_until(has_hurt_again_and_again)
        if isinstance(site, Stack):
            team.wait_for_answers(3)
    team.wait_for_training()
    team.check()
    assert (job("state"), job("failures")) == ("done", 0)


def rot(path):
    """Keeps its size, and changes its start and its middle."""
    content = bytearray(path.read_bytes())
    for at in (0, len(content) // 2):
        content[at : at + 64] = bytes(byte ^ 0xFF for byte in content[at : at + 64])
    path.write_bytes(content)


def test_the_cache_and_the_stored_models_are_damaged(site, team, hold_training):
    training = hold_training()
    models = stored_versions(site, team.project)
    cached = [path for path in Path(site.env["TIGHTLINK_CACHE_DIR"]).rglob("*") if path.is_file()]
    # With a shared database, hosts fill their caches from these.
    shards = [*site.data_dir.glob("files/projects/*/embeddings/*")]
    assert models and cached
    for path in [*models, *cached, *shards]:
        rot(path)
    # Its successor has nothing in memory.
    kill(training.process)
    team.wait_for_training()
    team.check(damaged_files=models)


def test_a_damaged_bundle_is_not_served_and_the_next_export_is_whole(site, team):
    job = start_export(site, team.project, "linker", include_encoder=False)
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
    on_the_log = re.findall(r"(\w+)\(\d+<\S+-wal>(.*)", before_the_reply)
    assert reply and any("worth keeping" in written for _, written in on_the_log)
    assert on_the_log[-1][0] in ("fsync", "fdatasync")
