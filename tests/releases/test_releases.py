"""What each release stored opens, whole, in this one. `make.py` writes a release's files."""

import json
import shutil
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import httpx2
import pytest

import tightlink
from tests.app.sample import truth
from tests.live import serve, wait_until
from tests.servers import EMBEDDED
from tests.team import export, insist, labels_learnt

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))
PROJECT = "projects/1/"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def check_holds(found, kept):
    """A later release may add keys."""
    if isinstance(kept, dict):
        for key in kept:
            check_holds(found[key], kept[key])
    elif isinstance(kept, list):
        for pair in zip(found, kept, strict=True):
            check_holds(*pair)
    else:
        assert found == (pytest.approx(kept, abs=1e-3) if isinstance(kept, float) else kept)


def check_links(bundle, expected, name):
    links = tightlink.load(bundle).link(expected["text"])
    assert len(links) == 3
    check_holds([asdict(link) for link in links], expected["links"][name])


def check_labels(site, project, expected):
    check_holds(
        [json.loads(line) for line in export(site, project, "labels").splitlines()], expected["labels"]
    )


def check_site(site, expected):
    site.api.headers["Authorization"] = expected["authorization"]
    for call, reply in expected["replies"].items():
        check_holds(insist(site.api, "GET", PROJECT + call), reply)
    check_labels(site, 1, expected)
    with httpx2.Client(base_url=site.url, trust_env=False) as browser:
        form = {"username": "expert", "password": expected["password"]}
        form["csrfmiddlewaretoken"] = browser.get("/", follow_redirects=True).cookies["csrftoken"]
        browser.post("/sign-in/", data=form)
        assert browser.get(f"/api/v1/{PROJECT}").json()["name"] == "Typhoons"


def test_this_release_has_its_files():
    assert version("tightlink") in [folder.name for folder in RELEASES]


@pytest.mark.parametrize("name", ["linker.zip", "combined.zip"])
def test_a_bundle_links_as_it_did(release, expected, name):
    check_links(release / name, expected, name)


@pytest.mark.slow
def test_a_data_folder_opens_and_the_work_goes_on(release, expected, tmp_path):
    shutil.unpack_archive(release / "data.zip", tmp_path / "data")
    with serve(tmp_path / "data", env=EMBEDDED) as site:
        check_site(site, expected)
        last = expected["replies"]["curve/"]["points"][-1]
        bundle = export(site, 1, "linker", version=last["version"], include_encoder=False)
        (tmp_path / "linker.zip").write_bytes(bundle)
        check_links(tmp_path / "linker.zip", expected, "linker.zip")

        insist(site.api, "PATCH", PROJECT, json={"budget": last["spent"] + 4})
        while assignment := site.next_assignment(1):
            insist(site.api, "PUT", f"assignments/{assignment['id']}/answer/", json=truth(assignment))
        wait_until(lambda: labels_learnt(site, 1) > last["labels"])


@pytest.mark.slow
def test_a_backup_is_restored_and_an_archive_imported(release, expected, tmp_path):
    with serve(tmp_path / "data", env=EMBEDDED) as site:
        archive = {"file": ("project.zip", (release / "project.zip").read_bytes())}
        job = insist(site.api, "POST", "project-imports/", files=archive)["job"]
        check_labels(site, site.wait_for_job(job)["result"]["project"], expected)
    site.command("restore", release / "backup.zip", "--replace").check_returncode()
    with serve(tmp_path / "data", env=EMBEDDED) as site:
        check_site(site, expected)
