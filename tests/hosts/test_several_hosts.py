"""Hosts that share no folder but the storage, which is a volume or S3."""

import json
import shutil
from contextlib import ExitStack

import pytest

import tightlink
from tests.app.sample import ENTITIES, documents, truth
from tests.hosts.cluster import Cluster
from tests.hosts.seaweedfs import SeaweedFS
from tests.live import wait_until
from tests.servers import needs_servers, running
from tests.team import insist, start_export, upload
from tests.trap import Trap

pytestmark = [pytest.mark.slow, needs_servers]

SMALL_PARTS = {"TIGHTLINK_PART_CHARACTERS": "600", "TIGHTLINK_PART_MENTIONS": "10"}
SHORT_LEASE = {"TIGHTLINK_LEASE_SECONDS": "15"}


@pytest.fixture
def trap(tmp_path_factory):
    return Trap(tmp_path_factory.mktemp("trap"))


@pytest.fixture
def start(tmp_path, trap):
    with ExitStack() as cleanup:
        yield lambda storage: Cluster(tmp_path, storage | SMALL_PARTS | SHORT_LEASE | trap.env, cleanup)


@pytest.fixture
def s3(monkeypatch):
    if not shutil.which("weed"):
        pytest.skip("needs an S3 server: SeaweedFS's `weed` on PATH")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with running(SeaweedFS) as server:
        yield server


def start_project(site, trap):
    """Returns its id, and a part of its encoding that is held."""
    project = insist(site.api, "POST", "projects/", json={"name": "Typhoons", "budget": 10})["id"]
    trap.set("encode_part", project)
    upload(site, project, "kb", ENTITIES)
    upload(site, project, "documents", documents(6, "t", True), role="test")
    upload(site, project, "documents", documents(80))
    return project, wait_until(trap.catch)


def has_done(host, kind, project):
    return f"({kind}, project {project})]: Done." in host.log.read_text()


def label_and_read_the_curve(site, project):
    found = site.api.get(f"projects/{project}/entities/", params={"q": "pariss"}).json()["results"]
    assert found[0]["id"] == "007"
    while assignment := site.next_assignment(project):
        site.api.put(f"assignments/{assignment['id']}/answer/", json=truth(assignment)).raise_for_status()

    def final_points():
        return [p for p in site.api.get(f"projects/{project}/curve/").json()["points"] if p["labels"] == 10]

    point = wait_until(final_points)[-1]
    assert point["n"] == 6 and point["accuracy"] > 0.8


def link_on_both_workers(site, trap, project):
    trap.set("link_part", project)
    job = start_export(site, project, "links")
    part = wait_until(trap.catch)
    _, other = site.worker_with(part)
    wait_until(lambda: has_done(other, "link_part", project))
    shown = site.api.get(f"jobs/{job}/").json()
    assert shown["state"] == "running" and shown["progress"] > 0
    part.release()

    linked = [json.loads(line) for line in site.download(job).splitlines()]
    assert [document["id"] for document in linked[6:]] == [f"d{number}" for number in range(80)]
    assert [document["mentions"][0]["prediction"]["entity"] for document in linked] == ["jet", "sub"] * 43


def holding_copies(site):
    site.api.get("projects/")  # The web server tidies after a request.
    hosts = [site.web, site.trainer, *site.workers]
    return [host for host in hosts if host.cache.owners() or any(host.data.glob("indexes/*"))]


def test_hosts_share_a_volume_and_the_loss_of_one_costs_only_its_part(start, trap, tmp_path):
    site = start({"TIGHTLINK_FILES_DIR": str(tmp_path / "volume")})
    project, part = start_project(site, trap)
    lost, survivor = site.worker_with(part)
    lost.kill()
    wait_until(lambda: site.sql("SELECT 1 FROM jobs_job WHERE kind = 'encode' AND state = 'done'"))
    failures = dict(site.sql("SELECT id, failures FROM jobs_job WHERE kind = 'encode_part'"))
    assert failures.pop(part.job) == 1 and set(failures.values()) == {0} and len(failures) >= 5
    label_and_read_the_curve(site, project)

    assert set(holding_copies(site)) == {site.web, site.trainer, lost, survivor}
    site.api.delete(f"projects/{project}/").raise_for_status()
    wait_until(lambda: holding_copies(site) == [lost])
    assert not list(tmp_path.glob("volume/projects/*"))
    lost.start()
    wait_until(lambda: not holding_copies(site))


def test_hosts_share_a_bucket_and_wait_while_it_is_away(s3, start, trap, tmp_path):
    site = start(s3.env)
    project, part = start_project(site, trap)
    wait_until(lambda: has_done(site.worker_with(part)[1], "encode_part", project))
    part.release()
    label_and_read_the_curve(site, project)
    link_on_both_workers(site, trap, project)

    s3.stop()
    job = start_export(site, project, "linker")
    wait_until(lambda: "storage is not available" in site.api.get(f"jobs/{job}/").json()["step"])
    s3.start()
    (tmp_path / "linker.zip").write_bytes(site.download(job))
    [link] = tightlink.load(tmp_path / "linker.zip").link("The Typhoon dived under the ice.", [(4, 11)])
    assert link.entity == "sub"

    site.api.delete(f"projects/{project}/").raise_for_status()
    wait_until(lambda: not holding_copies(site))
    assert s3.keys() == ["another-site"] and not list(tmp_path.glob("*/data/files"))
