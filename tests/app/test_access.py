import io
import re
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command

from annotator.projects import accounts
from annotator.secret_key import stored_secret_key
from modeling.errors import InputError


def test_people_see_only_their_projects(admin, expert, outsider):
    assert [project["role"] for project in expert.get("projects/").json()] == ["expert"]
    assert outsider.get("projects/").json() == []


def test_a_removed_member_can_no_longer_answer(admin, expert, with_pool):
    assignment = expert.take()
    assert admin.delete(f"./members/{expert.user.pk}/").status_code == 204
    assert expert.answer(assignment).status_code == 404


def test_only_a_site_admin_names_an_encoder(admin, expert, tmp_path):
    admin.post("./members/", {"username": "expert", "role": "admin"})
    for encoder in "someone/model", str(tmp_path):
        assert "Only a site admin" in expert.patch("./", {"encoder": encoder}).json()["detail"]
    assert admin.patch("./", {"encoder": str(tmp_path)}).status_code == 200
    assert expert.patch("./", {"encoder": str(tmp_path), "budget": 20}).status_code == 200
    assert expert.patch("./", {"encoder": ""}).json()["encoder"] == ""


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
