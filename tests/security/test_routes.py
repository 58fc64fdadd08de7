"""Every route and method, called by everyone."""

import re
from copy import deepcopy

from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from annotator.api.unknown import unknown_call
from annotator.projects.services import create_project
from annotator.training.services import delete_project
from tests.security.routes import API, CALLS, PAGE, PROJECT, Audience

METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
CAST = ("anonymous", "outsider", "expert", "admin", "site admin")
IN = "let in"
# What each of the cast gets. The outsider is the admin of another project, and the expert is the owner.
EXPECTED = {
    Audience.ANYONE: (IN, IN, IN, IN, IN),
    Audience.SIGNED_IN: (401, IN, IN, IN, IN),
    Audience.MEMBERS: (401, 404, IN, IN, IN),
    Audience.ADMINS: (401, 404, 403, IN, IN),
    Audience.SITE_ADMINS: (401, 403, 403, 403, IN),
    Audience.OWNER: (401, 404, IN, 404, 404),
}


def served(patterns, start="/"):
    for pattern in patterns:
        route = start + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(pattern.pattern))
        if isinstance(pattern, URLResolver):
            yield from served(pattern.url_patterns, route)
        elif pattern.callback is not unknown_call:
            yield route, pattern.callback


def every_call():
    """With DELETE last, because files do not come back with a rollback."""
    calls = {}
    for (method, route), audience in CALLS.items():
        methods = METHODS if not route.startswith(API) else [method, *["HEAD"] * (method == "GET")]
        calls |= {(each, route): audience for each in methods}
    return sorted(calls.items(), key=lambda call: call[0][0] == "DELETE")


def outcome(client, method, address):
    """Each call is taken back. A page that sends its visitor to sign in counts as 401."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, address)
        transaction.set_rollback(True)
    client.cookies = cookies
    if response.get("Location") == f"{reverse('login')}?next={address}":
        return 401
    return response.status_code if response.status_code in (401, 403, 404) else IN


def in_browser(user, **options):
    client = Client(**options)
    if user:
        client.force_login(user)
    return client


def test_every_route_and_method_is_listed():
    routes = dict(served(get_resolver().url_patterns))
    assert {route for _, route in CALLS} == routes.keys(), "tests/security/routes.py must list each route"
    handled = {
        (method, route)
        for route, view in routes.items()
        if route.startswith(API)
        for method in view.cls().allowed_methods
        if method != "OPTIONS"
    }
    assert {call for call in CALLS if call[1].startswith(API)} == handled


def test_each_call_lets_in_exactly_those_it_is_for(ids, outsider, expert, manager, admin):
    theirs = create_project(creator=outsider.user, name="Theirs", budget=1)
    people = (None, outsider, expert, manager, admin)
    browsers = [in_browser(person and person.user) for person in people]
    scripts = [person or APIClient() for person in people]
    wrong = []
    for (method, route), audience in every_call():
        address = route.format_map(ids)
        for name, browser, script, expected in zip(CAST, browsers, scripts, EXPECTED[audience], strict=True):
            clients = [browser, script] if route.startswith(API) else [browser]
            if (found := {outcome(client, method, address) for client in clients}) != {expected}:
                wrong.append(f"{method} {route} as {name}: {found}, not {expected}")
        if route.startswith(PROJECT) and "{" in route.removeprefix(PROJECT):
            borrowed = route.format_map(ids | {"project_id": theirs.pk})
            if outcome(outsider, method, borrowed) != 404:
                wrong.append(f"{method} {route} is reached through another project")
    assert wrong == []

    delete_project(admin.user.membership_set.get().project)
    inside = [call for call, audience in every_call() if re.search("(project|assignment|job)_id", call[1])]
    for person in admin, expert:
        client = in_browser(person.user)
        assert {outcome(client, method, route.format_map(ids)) for method, route in inside} == {404}


def test_a_browser_changes_nothing_without_the_csrf_token(admin):
    client = in_browser(admin.user, enforce_csrf_checks=True)
    for (method, route), _ in every_call():
        if method not in ("GET", "HEAD"):
            response = client.generic(method, re.sub(r"{\w+}", "1", route))
            assert response.status_code in (403, 405), route
            assert response.status_code == 405 or re.search("CSRF|form has expired", response.text), route


def test_the_csrf_token_of_a_page_works_only_from_this_site(admin):
    client = in_browser(admin.user, enforce_csrf_checks=True)
    page = client.get(PAGE.format(project_id=admin.project), follow=True).text
    token = {"X-CSRFToken": re.search(r'data-csrf="(\w+)"', page)[1]}
    assert client.post(f"{API}tokens/", headers=token | {"Origin": "https://example.org"}).status_code == 403
    assert client.post(f"{API}tokens/", content_type="application/json", headers=token).status_code == 201
