"""`bash .ci/with-servers ./run test -m slow tests/hosts`, with SeaweedFS's `weed` on PATH."""

import json
import shutil
import signal
from contextlib import ExitStack

import pytest

import tightlink
from tests.app.sample import ENTITIES, documents, json_lines, truth
from tests.hosts.cluster import Cluster
from tests.live import wait_until
from tests.servers import PROVIDED

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PROVIDED, reason="needs PostgreSQL and Redis, which .ci/with-servers starts"),
    pytest.mark.skipif(not shutil.which("weed"), reason="needs an S3 server: SeaweedFS's `weed` on PATH"),
]

SMALL_PARTS = {"TIGHTLINK_PART_CHARACTERS": "600", "TIGHTLINK_PART_MENTIONS": "10"}


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with ExitStack() as cleanup:
        yield Cluster(tmp_path, SMALL_PARTS | {"TIGHTLINK_LEASE_SECONDS": "15"}, cleanup)


def start_export(site, project, kind):
    return site.api.post(f"projects/{project}/exports/", json={"kind": kind}).json()["job"]


def download(site, job):
    return site.api.get(site.wait_for_job(job)["download"]).raise_for_status().content


def encode_with_a_worker_killed(site):
    killed, part = site.freeze_in_mid_part("encode_part")
    killed.kill()
    wait_until(lambda: site.sql("SELECT 1 FROM jobs_job WHERE kind = 'encode' AND state = 'done'"))
    attempts = dict(site.sql("SELECT id, attempt FROM jobs_job WHERE kind = 'encode_part'"))
    assert attempts.pop(part) == 2 and set(attempts.values()) == {1} and len(attempts) >= 5
    killed.start()


def label_and_read_the_curve(site, project):
    while assignment := site.next_assignment(project):
        site.api.put(f"assignments/{assignment['id']}/answer/", json=truth(assignment)).raise_for_status()

    def final_points():
        return [p for p in site.api.get(f"projects/{project}/curve/").json()["points"] if p["labels"] == 10]

    point = wait_until(final_points)[-1]
    assert point["n"] == 6 and point["accuracy"] > 0.8


def link_on_both_workers(site, project):
    job = start_export(site, project, "links")
    frozen, _ = site.freeze_in_mid_part("link_part")
    (other,) = (host for host in site.workers if host is not frozen)
    wait_until(lambda: f"(link_part, project {project})]: Done." in other.log.read_text())
    shown = site.api.get(f"jobs/{job}/").json()
    assert shown["state"] == "running" and shown["progress"] > 0
    frozen.signal(signal.SIGCONT)

    linked = [json.loads(line) for line in download(site, job).splitlines()]
    assert [document["id"] for document in linked[6:]] == [f"d{number}" for number in range(80)]
    assert [document["mentions"][0]["prediction"]["entity"] for document in linked] == ["jet", "sub"] * 43


def export_while_the_storage_restarts(site, project, path):
    site.s3.stop()
    job = start_export(site, project, "linker")
    wait_until(lambda: "storage is not available" in site.api.get(f"jobs/{job}/").json()["step"])
    site.s3.start()
    path.write_bytes(download(site, job))
    [link] = tightlink.load(path).link("The Typhoon dived under the ice.", [(4, 11)])
    assert link.entity == "sub"


def purge_while_a_host_is_off(site, project):
    hosts = [site.web, site.trainer, *site.workers]

    def holding_copies():
        site.api.get("projects/")
        return [host for host in hosts if host.cache.owners() or any(host.data.glob("indexes/*"))]

    assert holding_copies() == hosts
    site.trainer.kill()
    site.api.delete(f"projects/{project}/").raise_for_status()
    wait_until(lambda: holding_copies() == [site.trainer])
    assert site.s3.keys() == ["another-site"]
    site.trainer.start()
    wait_until(lambda: not holding_copies())


def test_the_whole_job_runs_on_hosts_that_share_no_folder(site, tmp_path):
    project = site.api.post("projects/", json={"name": "Typhoons", "budget": 10}).json()["id"]
    files = [("kb", ENTITIES, None), ("documents", documents(6, "t", True), "test")]
    for what, rows, role in [*files, ("documents", documents(80), None)]:
        (tmp_path / "file.jsonl").write_bytes(json_lines(rows))
        site.upload(project, what, tmp_path / "file.jsonl", role)

    encode_with_a_worker_killed(site)
    found = site.api.get(f"projects/{project}/entities/", params={"q": "pariss"}).json()["results"]
    assert found[0]["id"] == "007"
    label_and_read_the_curve(site, project)
    link_on_both_workers(site, project)
    export_while_the_storage_restarts(site, project, tmp_path / "linker.zip")
    purge_while_a_host_is_off(site, project)
    assert not list(tmp_path.glob("*/data/files"))
