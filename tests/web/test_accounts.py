import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from annotator.projects.accounts import create_setup_token

pytestmark = pytest.mark.django_db

FIRST_ADMIN = {"username": "first", "password": "a long phrase", "repeated": "a long phrase"}


@pytest.fixture
def link():
    return reverse("first-admin", args=[create_setup_token()])


def test_the_first_admin_lands_on_the_project_that_is_there(client, link, project):
    response = client.post(link, FIRST_ADMIN, follow=True)
    assert response.redirect_chain[-1][0] == reverse("dashboard", args=[project.pk])


def test_the_link_works_once(client, link):
    assert client.post(link, FIRST_ADMIN).url == reverse("projects")
    assert Client().post(link, FIRST_ADMIN | {"username": "second"}).status_code == 410
    assert [user.username for user in User.objects.all()] == ["first"]


def test_a_mistyped_link_makes_no_account(client, link):
    assert client.post(reverse("first-admin", args=["mistyped"]), FIRST_ADMIN).status_code == 410
    assert not User.objects.exists()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"repeated": "another phrase"}, "The two passwords differ"),
        ({"password": "short", "repeated": "short"}, "too short"),
        ({"username": "two words"}, "valid username"),
        ({"username": "a\0b"}, "Null characters"),
    ],
)
def test_a_mistake_is_explained_and_keeps_the_link(client, link, mistake, message):
    assert message in client.post(link, FIRST_ADMIN | mistake).text
    assert client.post(link, FIRST_ADMIN).status_code == 302


def test_signing_out_and_in_again(visit_as):
    client = visit_as("expert")
    assert client.post(reverse("logout")).url == reverse("login")
    assert client.get(reverse("projects")).status_code == 302
    assert "correct username" in client.post(reverse("login"), {"username": "expert", "password": "no"}).text
    signed_in = client.post(
        reverse("login"), {"username": "expert", "password": "a long phrase"}, follow=True
    )
    assert "Planets" in signed_in.text


def test_a_changed_password_replaces_the_old_one(visit_as):
    change = {
        "old_password": "a long phrase",
        "new_password1": "a new phrase",
        "new_password2": "a new phrase",
    }
    assert "Your password is changed" in visit_as("expert").post(reverse("account"), change, follow=True).text
    assert User.objects.get().check_password("a new phrase")


def test_an_expired_form_says_what_to_do():
    response = Client(enforce_csrf_checks=True).post(reverse("login"))
    assert response.status_code == 403
    assert "reload the page" in response.text
