"""Invitations, experts' own budgets, and the state of a project."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from rest_framework.test import APIClient

from annotator.labeling import queue
from annotator.labeling.models import Assignment
from annotator.projects.models import Invitation, Project
from tests.app.sample import ENTITIES, documents, work


def invite(admin, **terms):
    return admin.post("./invitations/", terms).json()["link"].split("/")[-2]


def test_an_invitation_is_stored_hashed_and_works_once(admin, outsider):
    secret = invite(admin, budget=3)
    assert secret not in str(Invitation.objects.values()) + admin.get("./invitations/").text
    assert admin.post("join/", {"secret": secret}).status_code == 200

    def sign_up(password):
        return APIClient().post("/api/v1/join/", {"secret": secret, "username": "new", "password": password})

    assert "too short" in sign_up("short").json()["detail"]
    assert sign_up("a long phrase").json()["project"] == admin.project
    assert (
        admin.get("./members/").json()[-1].items()
        >= {"username": "new", "role": "expert", "budget": 3}.items()
    )
    assert "already been used" in outsider.post("join/", {"secret": secret}).json()["detail"]


def test_an_expired_or_revoked_invitation_admits_nobody(admin, outsider):
    expired = invite(admin)
    Invitation.objects.update(expires_at=timezone.now())
    revoked = invite(admin)
    admin.delete(f"./invitations/{admin.get('./invitations/').json()[-1]['id']}/")
    assert [outsider.post("join/", {"secret": secret}).status_code for secret in (expired, revoked)] == [
        400,
        400,
    ]
    assert outsider.get("./").status_code == 404


def test_an_expert_stops_at_their_own_budget_until_it_is_topped_up(admin, expert, colleague, with_pool):
    member = f"./members/{expert.user.pk}/"
    admin.patch(member, {"budget": 2})
    skipped = expert.take()
    expert.answer(skipped, kind="skip")
    expert.label(2)
    assert expert.offer().items() >= {"state": "finished", "share": {"spent": 2, "budget": 2}}.items()
    assert not expert.answer(skipped).json()["counted"]
    assert colleague.offer()["share"] == {"spent": 0, "budget": None}

    assert admin.patch(member, {"budget": 4}).json()["role"] == "expert"
    assert expert.offer().items() >= {"state": "ready", "share": {"spent": 3, "budget": 4}}.items()


def test_time_is_counted_for_each_expert_without_their_breaks(admin, expert, with_pool):
    for seconds in 10, 20, 3600:
        assignment = expert.take()
        Assignment.objects.update(shown_at=timezone.now() - timedelta(seconds=seconds))
        expert.answer(assignment, kind="skip" if seconds == 10 else "nil")
    (effort,) = admin.get("./effort/").json()
    assert (effort["username"], effort["answers"], effort["skips"]) == ("expert", 2, 1)
    assert 330 <= effort["seconds"] < 400
    assert expert.get("./achievement/").json()["seconds"] == effort["seconds"]


def test_a_paused_project_keeps_the_answer_on_screen_and_hands_out_nothing(admin, expert, with_pool):
    held = expert.take()
    admin.patch("./", {"paused": True})
    assert expert.answer(held).json()["counted"]
    assert expert.offer().items() >= {"state": "waiting", "paused": True}.items()
    admin.patch("./", {"paused": False})
    assert expert.take()


def test_an_archived_project_is_read_and_exported_but_not_changed(admin, expert, with_pool):
    (answered,) = expert.label(1)
    admin.patch("./", {"archived": True})
    refused = [
        expert.answer(answered, kind="nil"),
        expert.post("./undo/"),
        admin.send("kb", ENTITIES),
        admin.patch("./", {"budget": 50}),
    ]
    assert [response.status_code for response in refused] == [409] * 4
    assert expert.offer()["state"] == "finished"
    assert len(admin.exported_labels()) == 50
    admin.patch("./", {"archived": False})
    assert expert.take()


def test_guidelines_are_markdown_that_cannot_run_or_load_anything(admin, expert):
    markdown = "**Bold** <script>x</script> [a](javascript:x) ![b](//host/b.png)\n\n| c |\n|:-:|\n| d |"
    admin.patch("./", {"guidelines": markdown})
    html = expert.get("./guidelines/").json()["html"]
    assert "<strong>Bold</strong>" in html and "<td>d</td>" in html
    assert [part for part in ("<script", 'href="javascript', "<img", "style=") if part in html] == []


@pytest.mark.parametrize(("candidate", "warned"), [("007", True), (None, False)])
def test_candidates_that_miss_imported_labels_are_warned_of_before_any_answer(
    admin, with_kb, candidate, warned
):
    labelled = list(documents(10, labelled=True))
    for document in labelled if candidate else ():
        document["mentions"][0]["candidates"] = [{"id": candidate}]
    admin.upload("documents", labelled)
    assert admin.get("./setup/").json()["imported_misses"] == {
        "n": 10,
        "missed": 10 * warned,
        "too_often": warned,
    }


def test_answers_that_needed_a_search_are_warned_of(admin, expert, with_pool):
    expert.label(7)
    for _ in range(3):
        expert.answer(expert.take(), kind="entity", entity="007")
    assert admin.get("./setup/").json()["answer_misses"] == {"n": 10, "missed": 3, "too_often": True}


def test_the_queries_of_an_answer_and_of_the_history_do_not_grow(admin, expert, with_pool):
    admin.patch("./", {"budget": 50})

    def queries():
        work()
        assignment = expert.take()
        with CaptureQueriesContext(connection) as captured:
            receipt = expert.put(f"assignments/{assignment['id']}/answer/?next=true", {"kind": "nil"}).json()
            admin.rows("labels/")
        assert receipt["next"]["assignment"]["id"] != assignment["id"]
        return len(captured)

    early = queries()
    expert.label(5)
    assert queries() == early


def test_replacing_the_queue_costs_no_query_for_each_pick(admin, with_pool):
    project = Project.objects.get(pk=admin.project)
    queued = project.picks.count()
    with CaptureQueriesContext(connection) as captured:
        queue.replace(project, [])
    assert not project.picks.exists()
    assert len(captured) < queued
