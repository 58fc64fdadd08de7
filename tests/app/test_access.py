import io
import re
import stat
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from annotator.projects import accounts
from annotator.projects.models import Token
from annotator.secret_key import stored_secret_key
from modeling.errors import InputError

FOR_EXPERTS = {
    "get projects/{project_id}/",
    "post projects/{project_id}/next/",
    "post projects/{project_id}/undo/",
    "get projects/{project_id}/entities/",
    "get projects/{project_id}/guidelines/",
    "get projects/{project_id}/answers/",
    "get projects/{project_id}/achievement/",
    "post projects/{project_id}/proposals/",
}


def test_every_route_of_a_project_is_closed_to_those_it_is_not_for(admin, expert, outsider, with_pool):
    assignment = admin.take()["id"]
    job = admin.post("./exports/", {"kind": "labels"}).json()["job"]
    ids = {"project_id": admin.project, "job_id": job, "assignment_id": assignment}
    paths = admin.get("schema/?format=json").json()["paths"]
    routes = [
        (method, path.removeprefix("/api/v1/")) for path in paths if "{" in path for method in paths[path]
    ]
    assert len(routes) > 20

    for method, route in routes:
        path = "/api/v1/" + route.format_map(defaultdict(lambda: 1, ids))
        assert getattr(APIClient(), method)(path).status_code == 401, route
        assert getattr(outsider, method)(path).status_code == 404, route
        allowed = (
            (200, 400, 409)
            if f"{method} {route}" in FOR_EXPERTS
            else (404 if "assignments" in route else 403,)
        )
        assert getattr(expert, method)(path).status_code in allowed, route


def test_people_see_only_their_projects_and_only_site_admins_create_them(admin, expert, outsider):
    assert [project["role"] for project in expert.get("projects/").json()] == ["expert"]
    assert outsider.get("projects/").json() == []
    assert expert.post("projects/", {"name": "Mine", "budget": 1}).status_code == 403


def test_a_removed_member_can_no_longer_answer(admin, expert, with_pool):
    assignment = expert.take()
    assert admin.delete(f"./members/{expert.user.pk}/").status_code == 204
    assert expert.answer(assignment).status_code == 404


def test_adding_a_member_never_changes_an_existing_password(admin, outsider):
    refused = admin.post("./members/", {"username": "outsider", "password": "a-long-new-phrase"})
    assert "already has an account" in refused.json()["detail"]
    assert admin.post("./members/", {"username": "new", "password": "a-long-new-phrase"}).status_code == 201
    assert accounts.find_user("new").check_password("a-long-new-phrase")


def test_tokens_are_stored_only_as_hashes(admin):
    token = admin.post("tokens/").json()["token"]
    assert APIClient().get("/api/v1/projects/", HTTP_AUTHORIZATION=f"Token {token}").status_code == 200
    for digest in Token.objects.values_list("digest", flat=True):
        assert APIClient().get("/api/v1/projects/", HTTP_AUTHORIZATION=f"Token {digest}").status_code == 401


def test_the_setup_link_survives_a_weak_password_and_works_once(db):
    token = re.fullmatch(r"/setup/(\w+)/", call_command("setup_link", stdout=io.StringIO()))[1]
    with pytest.raises(InputError, match="too short"):
        accounts.create_first_admin(token=token, username="first", password="short")
    assert accounts.create_first_admin(token=token, username="first", password="a-long-phrase").is_superuser
    with pytest.raises(InputError, match="already been used"):
        accounts.create_first_admin(token=token, username="second", password="a-long-phrase")
    assert accounts.create_setup_token() is None


def test_simultaneous_first_starts_agree_on_one_private_secret_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(stored_secret_key, [tmp_path] * 8))) == 1
    assert stat.S_IMODE((tmp_path / "secret-key").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "fields",
    [
        {"budget": -1},
        {"budget": 10**30},
        {"name": "a\0"},
        {"audit_share": "nan"},
        {"retrain_every": 0},
        {"model": "x"},
    ],
)
def test_a_bad_setting_is_refused_by_name(admin, fields):
    response = admin.patch("./", fields)
    assert (response.status_code, list(response.json())) == (400, list(fields))


def test_endlessly_nested_json_is_refused(admin):
    assert admin.patch("./", "[" * 100_000, content_type="application/json").status_code == 400


def test_the_schema_is_valid_and_has_no_warnings():
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=io.StringIO())


@pytest.mark.parametrize(("path", "advice"), [("./next", "with a slash"), ("./nxet/", "schema/")])
def test_a_mistyped_address_gets_advice_as_json(admin, path, advice):
    response = admin.post(path)
    assert response.status_code == 404
    assert advice in response.json()["detail"]
