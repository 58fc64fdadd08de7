"""Backups taken while experts work, and moving between an embedded and a deployed site."""

import pytest

from tests.app.sample import truth
from tests.live import serve
from tests.servers import EMBEDDED, needs_servers
from tests.stack import deploy
from tests.team import check_project, export, labelling, labels_learnt, stored_answers

pytestmark = [pytest.mark.slow, needs_servers]


def back_up_at_work(site, path):
    """Returns the team, and the answers that were acknowledged before the backup began."""
    with labelling(site, [site.client(name, "--create-admin") for name in ("ada", "ben")]) as team:
        before = dict(team.acknowledged)
        made = site.command("backup", path)
        assert made.returncode == 0 and "Left out" not in made.stderr, made.stderr
        assert len(team.acknowledged) > len(before)
        team.wait_for_answers(3)
        team.finish()
    return team, before


def check_restored(site, team, before):
    """It holds one moment of the team's work, and goes on from there."""
    restored = dict(stored_answers(site, team.project))
    assert before.items() <= restored.items() < team.acknowledged.items()
    site.api.patch(team.path, json={"budget": len(restored) + 3}).raise_for_status()
    for client in [site.api, *(site.client(name) for name in ("ada", "ben"))]:
        while assignment := client.post(f"{team.path}next/").json()["assignment"]:
            answer = truth(assignment)
            client.put(f"assignments/{assignment['id']}/answer/", json=answer).raise_for_status()
            restored[assignment["id"]] = (assignment["document"], answer["entity"])
    check_project(site, team.project, restored)


def test_a_site_moves_from_embedded_to_deployed_and_back_and_so_does_one_project(tmp_path):
    with serve(tmp_path / "laptop", env=EMBEDDED) as laptop:
        first, before = back_up_at_work(laptop, tmp_path / "laptop.zip")
        archive = export(laptop, first.project, "project")
        refused = laptop.command("restore", tmp_path / "laptop.zip", "--replace")
        assert refused.returncode == 1 and "is in use" in refused.stderr

    with deploy(tmp_path / "volume") as stack:
        assert "is in use" in stack.command("restore", tmp_path / "laptop.zip", "--replace").stderr
        stack.down()
        assert "already has accounts" in stack.command("restore", tmp_path / "laptop.zip").stderr
        restored = stack.command("restore", tmp_path / "laptop.zip", "--replace")
        assert restored.returncode == 0, restored.stderr
        stack.up()
        assert stack.api.get("projects/").status_code == 401
        stack.api.headers = laptop.api.headers
        check_restored(stack, first, before)

        job = stack.api.post("project-imports/", files={"file": ("project.zip", archive)}).json()["job"]
        copy = stack.wait_for_job(job)["result"]["project"]
        copied = stored_answers(stack, copy)
        assert sorted(label for _, label in copied) == sorted(first.acknowledged.values())
        check_project(stack, copy, dict(copied))

        second, before = back_up_at_work(stack, tmp_path / "deployed.zip")

    restored = laptop.command("restore", tmp_path / "deployed.zip", "--data-dir", tmp_path / "again")
    assert restored.returncode == 0, restored.stderr
    with serve(tmp_path / "again", env=EMBEDDED) as again:
        check_restored(again, second, before)
        assert labels_learnt(again, copy) == len(copied)
