import json

import pytest
from playwright.sync_api import expect

from tests.app.sample import ENTITIES, documents
from tests.browser.steps import click
from tests.live import wait_until

TEXT = "👩‍🔬 met 𝒜da in <b>Paris</b> &amp; a Typhoon took off from runway 3."


@pytest.mark.slow
def test_an_admin_links_a_pasted_text_and_then_everything(server, make_project, open_as):
    entities = [*ENTITIES[:2], {"id": "007", "name": "<i>Capital</i>", "aliases": ["Paris"]}]
    project = make_project(entities, [*documents(4, "given", labelled=True), *documents(2)])
    page = open_as("admin", project, "export")
    wait_until(lambda: len(server.api.get(f"projects/{project}/versions/").json()) == 2)

    page.get_by_label("Text to link").fill(TEXT)
    click(page, "Link the text")
    expect(page.locator("#linked mark")).to_have_text(["Paris", "Typhoon"])
    assert page.locator("#linked .passage").text_content() == TEXT
    expect(page.locator(".ranking")).to_contain_text("<i>Capital</i>")
    page.locator("#linked mark").last.press("Enter")
    expect(page.locator(".ranking li").first).to_contain_text("Eurofighter Typhoon")
    expect(page.locator(".ranking li").nth(1)).to_contain_text("%")

    page.get_by_label("A particular version").check()
    page.get_by_label("Version", exact=True).select_option("1")
    click(page, "Link everything")
    expect(page.locator("#links .job")).to_contain_text(
        "2 links by the linker, 4 links from uploaded labels."
    )
    expect(page.locator("#links .job")).to_contain_text("Version 1")
    with page.expect_download() as download:
        click(page.locator("#links"), "Download", "link")
    last = json.loads(download.value.path().read_bytes().splitlines()[-1])
    assert last["mentions"][0]["prediction"]["source"] == "linker"
