"""Backups taken while experts work, and moving between an embedded and a deployed site."""

import pytest

from tests.app.sample import truth
from tests.live import serve, wait_until
from tests.servers import EMBEDDED, needs_servers
from tests.stack import deploy
from tests.team import check_project, export, insist, labelling, labels_learnt, stored_answers
from tests.trap import FULL_PRIORITY

pytestmark = [pytest.mark.slow, needs_servers]


def back_up_at_work(site, experts, path):
    """Returns the team, and the answers that were acknowledged before the backup began."""
    with labelling(site, experts) as team:

        def answers_came_meanwhile():
            path.unlink(missing_ok=True)
            before = dict(team.acknowledged)
            made = site.command("backup", path)
            assert made.returncode == 0 and "Left out" not in made.stderr, made.stderr
            return len(team.acknowledged) > len(before) and before

        before = team.wait_until(answers_came_meanwhile)
        team.wait_for_answers(3)
        team.finish()
    return team, before


def check_restored(site, team, before):
    """It holds one moment of the team's work, and goes on from there with the tokens that they had."""
    restored = dict(stored_answers(site, team.project))
    assert before.items() <= restored.items() < team.acknowledged.items()
    site.api.headers = team.site.api.headers
    budget = insist(site.api, "PATCH", team.path, json={"budget": len(restored) + 3})["budget"]
    experts = [site.client_with(expert.headers) for expert in team.experts]

    def have_spent_it():
        for expert in experts:
            if assignment := insist(expert, "POST", f"{team.path}next/")["assignment"]:
                answer = truth(assignment)
                insist(expert, "PUT", f"assignments/{assignment['id']}/answer/", json=answer)
                restored[assignment["id"]] = (assignment["document"], answer["entity"])
        return insist(site.api, "GET", team.path)["spent"] == budget

    wait_until(have_spent_it)
    check_project(site, team.project, restored)


def test_a_site_moves_from_embedded_to_deployed_and_back_and_so_does_one_project(tmp_path):
    with serve(tmp_path / "laptop", env=EMBEDDED | FULL_PRIORITY) as laptop:
        experts = [laptop.api, laptop.client("ada", "--create-admin")]
        first, before = back_up_at_work(laptop, experts, tmp_path / "laptop.zip")
        archive = export(laptop, first.project, "project")
        refused = laptop.command("restore", tmp_path / "laptop.zip", "--replace")
        assert refused.returncode == 1 and "is in use" in refused.stderr

    with deploy(tmp_path / "volume", FULL_PRIORITY) as stack:
        assert "is in use" in stack.command("restore", tmp_path / "laptop.zip", "--replace").stderr
        stack.down()
        assert "already has accounts" in stack.command("restore", tmp_path / "laptop.zip").stderr
        restored = stack.command("restore", tmp_path / "laptop.zip", "--replace")
        assert restored.returncode == 0, restored.stderr
        stack.up()
        assert stack.api.get("projects/").status_code == 401
        check_restored(stack, first, before)

        job = stack.api.post("project-imports/", files={"file": ("project.zip", archive)}).json()["job"]
        copy = stack.wait_for_job(job)["result"]["project"]
        copied = stored_answers(stack, copy)
        assert sorted(label for _, label in copied) == sorted(first.acknowledged.values())
        check_project(stack, copy, dict(copied))

        experts = [stack.client_with(expert.headers) for expert in first.experts]
        second, before = back_up_at_work(stack, experts, tmp_path / "deployed.zip")

    restored = laptop.command("restore", tmp_path / "deployed.zip", "--data-dir", tmp_path / "again")
    assert restored.returncode == 0, restored.stderr
    with serve(tmp_path / "again", env=EMBEDDED | FULL_PRIORITY) as again:
        check_restored(again, second, before)
        assert labels_learnt(again, copy) == len(copied)
