import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.urls import reverse
from rest_framework.test import APIClient

from annotator.projects import accounts
from annotator.projects.models import ResetLink
from tests.servers import free_port

OLD, NEW = "a long phrase", "a new phrase"
FORM = {"password": NEW, "repeated": NEW}


@pytest.fixture(autouse=True)
def session(expert):
    """The expert, signed in somewhere with the old password."""
    accounts.set_password(expert.user, OLD)
    session = Client()
    session.force_login(expert.user)
    return session


@pytest.fixture
def link(admin, expert):
    return admin.post(f"accounts/{expert.user.pk}/reset-link/").json()["link"]


@pytest.fixture
def mail_server(settings, expert):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://link.example.org"
    expert.post("account/", {"password": OLD, "email": "expert@example.org"})


def has_password(password):
    return accounts.find_user("expert").check_password(password)


def is_signed_in(client):
    return client.get(reverse("projects")).status_code == 200


def ask_for_mail(username="expert"):
    return APIClient().post("/api/v1/forgotten-password/", {"username": username})


def test_a_link_works_once_and_shuts_out_whoever_had_the_old_password(client, link, expert, session):
    assert "New password for <bdi>expert" in client.get(link).text
    assert "too short" in client.post(link, dict.fromkeys(FORM, "short")).text
    assert "Typhoons" in client.post(link, FORM, follow=True).text
    assert has_password(NEW) and not is_signed_in(session)
    assert expert.get("projects/").status_code == 401
    assert Client().post(link, FORM).status_code == 410


def test_a_link_works_through_the_api_too(link):
    body = {"secret": link.split("/")[-2], "password": NEW}
    assert body["secret"] not in str(list(ResetLink.objects.values()))
    token = APIClient().post("/api/v1/reset/", body).json()["token"]
    assert (
        APIClient().get("/api/v1/account/", HTTP_AUTHORIZATION=f"Token {token}").json()["username"]
        == "expert"
    )
    assert "already been used" in APIClient().post("/api/v1/reset/", body).json()["detail"]


def test_a_link_expires_after_a_day(client, link):
    for hours, status in (23, 200), (2, 410):
        ResetLink.objects.update(expires_at=F("expires_at") - timedelta(hours=hours))
        assert client.get(link).status_code == status


@pytest.mark.parametrize("change", [{"new_password": NEW}, {"email": "new@example.org"}])
def test_a_new_password_or_address_needs_the_password_and_ends_earlier_links(client, link, expert, change):
    assert list(expert.post("account/", {"password": "wrong", **change}).json()) == ["password"]
    assert client.get(link).status_code == 200
    assert expert.post("account/", {"password": OLD, **change}).status_code == 200
    assert client.get(link).status_code == 410


def test_changing_the_password_ends_only_the_other_sessions(client, expert, session):
    client.force_login(expert.user)
    change = {"password": OLD, "new_password": NEW}
    assert client.post("/api/v1/account/", change, content_type="application/json").status_code == 200
    assert has_password(NEW) and is_signed_in(client) and not is_signed_in(session)


@pytest.mark.parametrize("username", ["expert", "admin", "outsider"])
def test_a_project_admin_cannot_take_over_an_account(manager, outsider, username):
    """The admin and the outsider have no password yet, only tokens."""
    user = accounts.find_user(username)
    assert manager.post("./members/", {"username": username}).status_code == 201
    assert (
        "already has" in manager.post("./members/", {"username": username, "password": NEW}).json()["detail"]
    )
    manager.patch(f"./members/{user.pk}/", {"password": NEW, "email": "manager@example.org"})
    secret = manager.post("./invitations/").json()["link"].split("/")[-2]
    joining = {"secret": secret, "username": username, "password": NEW}
    assert APIClient().post("/api/v1/join/", joining).status_code == 400
    assert manager.post(f"accounts/{user.pk}/reset-link/").status_code == 403
    now = accounts.find_user(username)
    assert (now.password, now.email) == (user.password, "")


def test_a_mailed_link_leads_to_the_public_address_and_works(client, mail_server, mailoutbox):
    asked = client.post(reverse("forgotten-password"), {"username": "expert"}, HTTP_HOST="localhost:666")
    assert asked.status_code == 302
    (mail,) = mailoutbox
    assert mail.to == ["expert@example.org"]
    client.post(re.search(r"https://link\.example\.org(\S+)", mail.body)[1], FORM)
    assert has_password(NEW)


def test_asking_for_mail_reveals_no_account_and_floods_no_inbox(mail_server, mailoutbox):
    assert {ask_for_mail(name).status_code for name in ["nobody", "admin", *["expert"] * 5]} == {204}
    assert len(mailoutbox) == 3


def test_a_mail_server_that_is_down_is_logged(mail_server, settings, caplog):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert ask_for_mail().status_code == 204
    assert "could not be mailed" in caplog.text and not ResetLink.objects.exists()


def test_without_a_mail_server_people_are_told_whom_to_ask(client):
    assert "Ask a site admin" in client.get(reverse("forgotten-password")).text
    assert "Ask a site admin" in ask_for_mail().json()["detail"]
