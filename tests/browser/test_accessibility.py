"""Every page, light and dark, at the narrowest width that is supported."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from annotator.web.projects import ADMIN_TABS
from tests.browser.steps import document, key_for, press, read_mention

AXE = (Path(__file__).parent / "vendor" / "axe-core" / "axe.min.js").read_text(encoding="utf-8")
FINDINGS = """async () => (await axe.run()).violations
  .filter(({ impact }) => ["serious", "critical"].includes(impact))
  .map(({ id, nodes }) => `${id} at ${nodes[0].target}`)"""
ENTITIES = [
    {"id": "city", "name": "Paris", "description": "The capital of France", "types": ["place"]},
    {
        "id": "prince",
        "name": "Alexander",
        "aliases": ["Paris"],
        "description": "A prince",
        "types": ["person"],
    },
]


@pytest.mark.slow
def test_no_page_has_a_serious_finding_or_scrolls_sideways(server, make_project, open_as, new_page):
    findings = {}

    def check(page, name):
        page.set_viewport_size({"width": 768, "height": 900})
        page.evaluate(AXE)
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            overflows = page.evaluate("document.documentElement.scrollWidth > innerWidth")
            if found := page.evaluate(FINDINGS) + ["scrolls sideways"] * overflows:
                findings[name, scheme] = found

    def visit(page, address):
        page.goto(address)
        expect(page.get_by_role("heading", level=1)).to_be_attached()
        # Pages that poll never fall quiet, so this gives their first calls time to be drawn.
        page.wait_for_timeout(1500)
        check(page, address)

    project = make_project(ENTITIES, [document(f"d{n}", f"Day {n} in [Paris].") for n in range(2)])
    page = open_as("admin", project, "label")
    read_mention(page)
    page.keyboard.type("fUnsure\npA town\n")
    expect(page.locator("#save-state")).to_have_text("Saved")
    read_mention(page)
    check(page, "a mention")
    for key in "?gnhfpe/":
        press(page, key)
        page.wait_for_timeout(500)
        check(page, f"the key {key}")
        press(page, "Escape")
    press(page, key_for(page, "city"))
    expect(page.locator("#achievement li").first).to_be_visible()
    check(page, "the ending")

    link = server.api.post(f"projects/{project}/invitations/", json={}).json()["link"]
    for address in (
        "/",
        "/account/",
        "/projects/new/",
        "/nowhere/",
        *(f"/projects/{project}/{tab}/" for tab in ADMIN_TABS),
    ):
        visit(page, address)
    visitor = new_page()
    for address in (
        "/sign-in/",
        "/forgotten-password/",
        "/reset/used/",
        link,
        "/join/used/",
        server.setup_link,
    ):
        visit(visitor, address)
    assert findings == {}
