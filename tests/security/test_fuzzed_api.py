"""No request, and no archive, makes the server fail. These run on SQLite and on PostgreSQL."""

import io
import json
from contextlib import contextmanager
from urllib.parse import quote

import hypothesis
import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.urls import reverse
from hypothesis.internal.conjecture import providers
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from annotator.projects import accounts
from annotator.wsgi import application
from tests.app.sample import ENTITIES, json_lines
from tests.app.test_archive import FIRST_FORMAT, send
from tests.security.damage import PIECES, SEED, TEXTS, VALUES, Faults, damaged, rounds, zipped
from tests.security.routes import API, ASSIGNMENT, CALLS, PROJECT, Audience

pytestmark = pytest.mark.slow

PASSWORD = "a long phrase"
# Bodies that are accepted, so that one spoilt field is looked at and not turned away with the rest.
SOUND = {
    f"{API}projects/": {"name": "A", "budget": 1},
    f"{API}account/": {"password": PASSWORD},
    f"{API}join/": {"secret": "a", "username": "new", "password": PASSWORD},
    f"{API}reset/": {"secret": "a", "password": PASSWORD},
    f"{ASSIGNMENT}answer/": {"kind": "entity", "entity": "jet"},
    f"{ASSIGNMENT}mentions/": {"start": 0, "end": 3},
    f"{PROJECT}members/": {"username": "new", "password": PASSWORD},
    f"{PROJECT}labels/{{label_id}}/decision/": {"kind": "entity", "entity": "jet"},
    f"{PROJECT}proposals/": {"name": "A"},
    f"{PROJECT}proposals/{{proposal_id}}/": {"state": "merged", "merged_into": "jet"},
    f"{PROJECT}explanations/": {"document": "d1", "start": 4, "end": 11},
    f"{PROJECT}exports/": {"kind": "linker"},
    f"{PROJECT}link-text/": {"text": "Paris"},
    f"{PROJECT}uploads/": {"content": "kb"},
}


@contextmanager
def taken_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def faults():
    """An InputError that leaves a view is a 500 like any other error."""
    return Faults(refusals=())


@pytest.fixture
def schema(admin):
    return admin.get("schema/?format=json").json()


@pytest.fixture
def caller(admin, expert):
    """Someone who may make the call."""
    accounts.set_password(admin.user, PASSWORD)
    return lambda method, route: expert if CALLS[method.upper(), route] == Audience.OWNER else admin


@pytest.fixture
def in_process(ids, caller):
    """Keeps the test's connection open across real requests. A later call by a test client undoes this."""
    for signal in request_started, request_finished:
        signal.disconnect(close_old_connections)
    yield
    for signal in request_started, request_finished:
        signal.connect(close_old_connections)


@pytest.fixture
def same_cases(monkeypatch):
    """Hypothesis also draws the constants of imported modules, which depend on the tests that ran before."""
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)
    providers.CONSTANTS_CACHE.cache.clear()


def delete_last(operation):
    """Files do not come back with a rollback."""
    return operation[0].upper() == "DELETE"


@pytest.mark.usefixtures("in_process", "same_cases")
@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_schemathesis_finds_no_failure_and_no_undescribed_reply(ids, caller, faults, mode):
    schema = schemathesis.openapi.from_wsgi(f"{API}schema/?format=json", application)
    operations = [(result.ok().method, result.ok()) for result in schema.get_all_operations()]
    left_out = {route for _, route in CALLS if route.startswith(API)} - {o.path for _, o in operations}
    assert left_out == {f"{API}schema/"}
    statuses = []
    for method, operation in sorted(operations, key=delete_last):
        headers = {"Authorization": f"Token {accounts.create_token(caller(method, operation.path).user)}"}
        real = {name: value for name, value in ids.items() if f"{{{name}}}" in operation.path}
        takes_input = list(operation.body) or list(operation.query)

        @hypothesis.seed(SEED)
        @hypothesis.settings(
            max_examples=len(rounds(25)) if takes_input else 1,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(case=operation.as_strategy(generation_mode=mode))
        def call(headers, real, case):
            case.path_parameters = real
            with faults.noted((case.operation.label, case.query, case.body)), taken_back():
                response = case.call(headers=headers)
                statuses.append(response.status_code)
                case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

        if mode.is_positive or takes_input:
            call(headers, real)
    assert not faults, str(faults)
    assert sum(s == 400 if mode.is_negative else s < 300 for s in statuses) > len(statuses) / 4


def fields_of(schema, operation):
    """The body's media type and the names of its fields."""
    for media, body in operation.get("requestBody", {}).get("content", {}).items():
        return media, list(
            schema["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]["properties"]
        )
    return None, []


def awkward_calls(route, operation, schema, ids):
    """Addresses and bodies with one awkward value each."""
    address, sound = route.format_map(ids), SOUND.get(route, {})
    for parameter in operation.get("parameters", ()):
        name = parameter["name"]
        if parameter["in"] == "path":
            yield from ((route.format_map(ids | {name: n}), sound) for n in (0, 2**31, 2**63, 10**30))
        else:
            texts = (quote(str(value), errors="surrogatepass") for value in VALUES)
            yield from ((f"{address}?{name}={text}", sound) for text in texts)
    media, fields = fields_of(schema, operation)
    if media == "application/json":
        yield from ((address, value) for value in VALUES)
    yield from ((address, sound | {name: value}) for name in fields for value in VALUES)


def as_form(body):
    """A value in the place of the file becomes its name."""
    file = io.BytesIO(json_lines(ENTITIES))
    file.name = str(body.get("file", "kb.jsonl")).encode(errors="replace").decode()
    return {name: str(value).encode(errors="surrogatepass") for name, value in body.items()} | {"file": file}


def test_no_awkward_value_in_any_field_makes_a_call_fail(ids, caller, schema, faults):
    operations = [(m, route, o) for route, methods in schema["paths"].items() for m, o in methods.items()]
    for method, route, operation in sorted(operations, key=delete_last):
        call, (media, _) = getattr(caller(method, route), method), fields_of(schema, operation)
        for address, body in awkward_calls(route, operation, schema, ids):
            with faults.noted((method, address, body)), taken_back():
                if media == "multipart/form-data":
                    response = call(address, as_form(body), format="multipart")
                else:
                    response = call(
                        address, *[json.dumps(body)] * bool(media), content_type="application/json"
                    )
                assert response.status_code < 500
    assert not faults, str(faults)


def test_no_awkward_value_makes_a_page_or_a_header_fail(client, admin, faults):
    form = {"username": "admin", "password": PASSWORD, "repeated": PASSWORD, "next": "/"}
    secret = admin.post("./invitations/").json()["link"].split("/")[-2]
    for text in TEXTS:
        raw = text.encode(errors="surrogatepass")
        for name in form:
            body = "&".join(f"{key}={quote(raw if key == name else value)}" for key, value in form.items())
            for address in reverse("login"), reverse("join", args=[secret]):
                with faults.noted((address, body)), taken_back():
                    client.cookies.clear()
                    client.post(address, body, content_type="application/x-www-form-urlencoded")
        for page in "join", "reset", "setup", "static":
            with faults.noted((page, text)), taken_back():
                assert client.get(f"/{page}/{quote(raw)}/").status_code < 500
        for header in "Authorization", "Accept", "Content-Type", "Content-Length", "Cookie":
            start = {"Authorization": "Token ", "Cookie": "sessionid="}.get(header, "")
            with faults.noted((header, text)), taken_back():
                client.post(f"{API}projects/1/kb/", headers={header: start + raw.decode("latin-1")})
    assert not faults, str(faults)


def test_any_text_can_be_searched_for(expert, with_kb, random, faults):
    expert.post("./proposals/", {"name": "Hurricane"})
    words = [
        *PIECES,
        *"typhoon AND OR name: * ~2 ^ - + ( ) [ ] { } ß ǅ ﷺ 北京 \u0301 \u200d".encode().split(),
    ]
    for _ in rounds(300):
        text = random.choice([b"", b" "]).join(random.choices(words, k=random.choice([1, 2, 5, 20])))[:4000]
        with faults.noted(text), taken_back():
            assert expert.get(f"./entities/?q={quote(text)}").status_code == 200
    assert not faults, str(faults)


def test_a_spoilt_archive_is_refused_or_becomes_a_project_that_works(admin, random, faults, caplog):
    whole = zipped({path.name: path.read_bytes() for path in sorted(FIRST_FORMAT.iterdir())})
    pages = [
        route for method, route in CALLS if method == "GET" and route.count("{") == route.count(PROJECT) == 1
    ]
    imported = 0
    for number in rounds(250):
        archive = damaged(whole, random)
        caplog.clear()
        with faults.noted(number), taken_back():
            if (sent := send(admin, archive, allow_models=True)).status_code == 400:
                continue
            if (job := admin.finish(sent))["state"] == "done":
                imported, admin.project = imported + 1, job["result"]["project"]
                for route in pages:
                    assert admin.get(route.format(project_id=admin.project)).status_code == 200
                assert admin.post("./next/").status_code == 200
                admin.export("labels")
            for record in caplog.records:
                if record.exc_info:
                    raise record.exc_info[1]
    assert not faults, str(faults)
    assert imported
