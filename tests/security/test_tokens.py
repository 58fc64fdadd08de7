from datetime import timedelta

from django.db.models import F
from rest_framework.test import APIClient

from annotator.projects.models import Token


def call_with(token):
    return APIClient().get("/api/v1/account/", HTTP_AUTHORIZATION=f"Token {token}").status_code


def test_a_token_is_shown_once_and_stored_only_as_a_hash(expert):
    token = expert.post("tokens/").json()["token"]
    assert call_with(token) == 200
    assert token not in expert.get("tokens/").text + str(list(Token.objects.values()))
    assert {call_with(digest) for digest in Token.objects.values_list("digest", flat=True)} == {401}


def test_people_list_their_own_tokens_and_revoke_one_at_a_time(expert, colleague):
    made = expert.post("tokens/", {"name": "Nightly export"}).json()
    listed = expert.get("tokens/").json()
    assert [(token["name"], bool(token["used_at"])) for token in listed] == [
        ("", True),
        (made["name"], False),
    ]
    assert expert.delete(f"tokens/{made['id']}/").status_code == 204
    assert call_with(made["token"]) == 401
    assert len(expert.get("tokens/").json()) == 1


def test_a_token_costs_one_query_and_its_use_is_noted_every_ten_minutes(expert, django_assert_num_queries):
    expert.post("tokens/")
    for minutes, queries in (0, 1), (9, 1), (2, 2), (0, 1):
        Token.objects.update(used_at=F("used_at") - timedelta(minutes=minutes))
        with django_assert_num_queries(queries):
            assert expert.get("account/").status_code == 200
