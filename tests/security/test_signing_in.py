from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client
from django.urls import reverse

from annotator.projects import accounts, resets
from annotator.projects.signing_in import client_address

PASSWORD = "a long phrase"
HOME, CAFE = "192.0.2.1", "198.51.100.7"


@pytest.fixture(autouse=True)
def passwords(expert, colleague):
    for person in expert, colleague:
        accounts.set_password(person.user, PASSWORD)


def sign_in(password, username="expert", address=CAFE, **headers):
    fields = {"username": username, "password": password}
    return Client(REMOTE_ADDR=address).post(reverse("login"), fields, headers=headers)


def guess(times=5, **where):
    return [sign_in(f"guess {number}", **where).status_code for number in range(times)]


def minutes_pass(minutes):
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))


def test_after_five_wrong_passwords_even_the_right_one_must_wait():
    assert guess() == [200, 200, 200, 200, 429]
    refused = sign_in(PASSWORD)
    assert (refused.status_code, refused["Retry-After"]) == (429, "900")
    assert "Try again in 15 minutes" in refused.text


def test_a_stranger_keeps_nobody_else_out(expert):
    guess()
    assert sign_in(PASSWORD, address=HOME).status_code == 302
    assert sign_in(PASSWORD, "colleague").status_code == 302
    assert expert.get("projects/", REMOTE_ADDR=CAFE).status_code == 200


def test_further_guesses_do_not_prolong_the_wait():
    guess()
    minutes_pass(14)
    assert guess(1) == [429]
    minutes_pass(2)
    assert sign_in(PASSWORD).status_code == 302


def test_signing_in_forgives_earlier_slips():
    for _ in range(2):
        assert guess(4) == [200] * 4
        assert sign_in(PASSWORD).status_code == 302


def test_a_reset_ends_the_wait(expert):
    guess()
    resets.reset(resets.make_link(expert.user, "")[1].split("/")[-2], "a new phrase")
    assert sign_in("a new phrase").status_code == 302


def test_a_name_without_an_account_is_answered_alike():
    assert guess(username="nobody") == guess()


def test_behind_a_proxy_clients_are_told_apart_and_cannot_pose_as_others(settings):
    settings.PROXIES = 1
    for number in range(5):
        sign_in("wrong", address="127.0.0.1", x_forwarded_for=f"203.0.113.{number}, {CAFE}")
    assert sign_in(PASSWORD, address="127.0.0.1", x_forwarded_for=f"{HOME}, {CAFE}").status_code == 429
    assert sign_in(PASSWORD, address="127.0.0.1", x_forwarded_for=HOME).status_code == 302


@pytest.mark.parametrize(
    ("proxies", "forwarded", "client"),
    [
        (0, HOME, "10.0.0.1"),
        (1, "", "10.0.0.1"),
        (2, f"{CAFE}, {HOME}, 10.0.0.2", HOME),
        (2, HOME, HOME),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        (1, f"::ffff:{HOME}", HOME),
        (1, "unknown", None),
    ],
)
def test_the_client_is_the_caller_of_the_outermost_proxy(rf, settings, proxies, forwarded, client):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", REMOTE_ADDR="10.0.0.1", HTTP_X_FORWARDED_FOR=forwarded)) == client


def test_a_session_or_token_is_no_way_to_guess_the_password(expert, client):
    client.force_login(expert.user)
    form = {"old_password": "secret guess", "new_password1": "secret new", "new_password2": "secret new"}
    assert [client.post(reverse("account"), form).status_code for _ in range(3)] == [200] * 3
    replies = [expert.post("account/", {"password": text}) for text in ("secret a", "secret b", PASSWORD)]
    assert [reply.status_code for reply in replies] == [400, 429, 429]
    assert "Too many wrong passwords" in replies[-1].json()["detail"]
    assert "secret" not in str(list(AccessAttempt.objects.values()))
