"""Django as the environment configures it, in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from annotator.public_url import origin_and_host
from modeling.errors import InputError
from tests.live import ROOT

HTTPS = {"TIGHTLINK_PUBLIC_URL": "https://link.example.org"}
VISIT = """
import json
from django.test import Client

def visit(address, **headers):
    response = Client().get(address, headers=headers)
    cookies = {name: bool(cookie["secure"]) for name, cookie in response.cookies.items()}
    return {"status": response.status_code, **response.headers, **cookies}

print(json.dumps([
    visit("/sign-in/", host="link.example.org", x_forwarded_proto="https"),
    visit("/sign-in/", host="127.0.0.1:8000"),
    visit("/healthz", host="127.0.0.1:8000"),
]))
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, **variables):
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
            "TIGHTLINK_DATA_DIR": str(tmp_path),
        }
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=ROOT, env=env | variables, capture_output=True, text=True)

    return run


def visits(run, **variables):
    return json.loads(run("manage.py", "shell", "--no-imports", "-c", VISIT, **variables).stdout)


def test_djangos_deployment_check_finds_nothing_behind_https(run):
    checked = run("manage.py", "check", "--deploy", **HTTPS)
    assert (checked.stdout, checked.stderr) == ("System check identified no issues (0 silenced).\n", "")


def test_behind_https_only_the_probes_answer_over_plain_http(run):
    proxied, plain, probe = visits(run, **HTTPS)
    assert (proxied["status"], proxied["csrftoken"]) == (200, True)
    assert "max-age=31536000" in proxied["Strict-Transport-Security"]
    assert (plain["status"], plain["Location"]) == (301, "https://link.example.org/sign-in/")
    assert probe["status"] == 200


def test_on_one_machine_plain_http_works_and_other_host_names_do_not(run):
    foreign, plain, _ = visits(run)
    assert (foreign["status"], plain["status"], plain["csrftoken"]) == (400, 200, False)
    assert "Strict-Transport-Security" not in plain


def test_mail_is_configured_by_one_address_and_needs_the_public_one(run):
    mail = {"TIGHTLINK_EMAIL_URL": "smtp+tls://me:p%40ss@mail.example.org:587"}
    names = "s.EMAIL_HOST, s.EMAIL_HOST_PASSWORD, s.EMAIL_USE_TLS, s.DEFAULT_FROM_EMAIL"
    shown = run("-c", f"import annotator.settings as s; print({names})", **mail, **HTTPS).stdout
    assert shown == "mail.example.org p@ss True Tightlink <tightlink@link.example.org>\n"
    assert run("-m", "tightlink", "token", "me", **mail).stderr.startswith("Set TIGHTLINK_PUBLIC_URL too")


def test_the_public_address_may_be_typed_loosely_but_has_no_path():
    assert origin_and_host("HTTPS://Example.org:8443/ ") == ("https://example.org:8443", "example.org")
    for url in "example.org", "https://example.org/tightlink":
        with pytest.raises(InputError, match="must be like"):
            origin_and_host(url)


@pytest.mark.parametrize("address", ["/sign-in/", "/nowhere/", "/api/v1/projects/", "/static/icon.svg"])
def test_every_kind_of_response_has_the_strict_policy(client, address):
    headers = client.get(address).headers
    policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    assert (headers["X-Content-Type-Options"], headers["Referrer-Policy"]) == ("nosniff", "same-origin")
