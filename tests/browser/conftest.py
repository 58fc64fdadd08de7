import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import MEMBER, PASSWORD, sign_in, write_lines
from tests.live import serve

# Only a broken run waits this long: the first encoding may have to download the encoder on a busy machine.
PATIENCE_MS = 120_000
RAISE_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) => {
  throw new Error(`The page broke its policy: ${event.effectiveDirective}, by ${event.blockedURI}`);
});"""


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        programs = ["chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path]
        found = next(filter(None, map(shutil.which, programs)), None)
        if not found:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("No Chromium: put one on PATH, or run `playwright install chromium`.")
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=Path(found), args=["--disable-gpu"])


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def errors():
    """What has gone wrong in the test's pages."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_page(browser, server, errors):
    """Opens a page with cookies of its own. An uncaught error or a breach of its CSP fails the test."""

    def new_page(session=None):
        page = browser.new_context(base_url=server.url, storage_state=session).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error.message))
        page.add_init_script(RAISE_VIOLATIONS)
        return page

    yield new_page
    for context in browser.contexts:
        context.close()


@pytest.fixture
def make_project(server, tmp_path):
    """Creates a project through the API, and returns its id."""

    def make_project(entities=(), documents=(), **settings):
        body = {"name": "Test", "budget": 10, "audit_share": 0} | settings
        project = server.api.post("projects/", json=body).raise_for_status().json()["id"]
        for what, records in (("kb", entities), ("documents", documents)):
            if records:
                server.wait_for_job(
                    server.upload(project, what, write_lines(tmp_path / f"{what}.jsonl", records))
                )
        return project

    return make_project


@pytest.fixture(scope="package")
def member_session(browser, server):
    """The cookies of one signed-in account. Hashing a password is slow by design, so tests share it."""
    project = server.api.post("projects/", json={"name": "Lobby", "budget": 0}).json()["id"]
    account = {"username": MEMBER, "password": PASSWORD}
    server.api.post(f"projects/{project}/members/", json=account).raise_for_status()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(server.url)
        sign_in(page, MEMBER)
        expect(page.get_by_role("heading", name="Projects")).to_be_visible()
        return context.storage_state()


@pytest.fixture
def open_as(server, new_page, member_session):
    """Opens one of a project's pages as a member with the given role."""

    def open_as(role, project, name):
        server.api.post(
            f"projects/{project}/members/", json={"username": MEMBER, "role": role}
        ).raise_for_status()
        page = new_page(member_session)
        page.goto(f"/projects/{project}/{name}/")
        return page

    return open_as
