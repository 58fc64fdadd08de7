from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.steps import PASSWORD, click
from tests.live import serve

pytestmark = pytest.mark.slow


@pytest.fixture
def server(browser, tmp_path):
    """Not the shared one, whose setup link would end with a site admin's first password."""
    with serve(tmp_path / "data") as server:
        yield server


def test_the_command_lets_a_site_admin_in_who_then_makes_a_link_for_an_expert(server, make_project, new_page):
    def reset(link):
        page = new_page()
        page.goto(urlsplit(link.strip()).path)
        for field in "Password", "Password again":
            page.get_by_label(field, exact=True).fill(PASSWORD)
        click(page, "Set the password")
        expect(page.get_by_text("Your password is changed")).to_be_visible()
        return page

    account = {"username": "forgetful", "password": "a lost phrase"}
    server.api.post(f"projects/{make_project()}/members/", json=account)
    assert "Site admins: robot" in server.command("reset-password", "root").stderr
    root = reset(server.command("reset-password", "robot").stdout)
    click(root, "Accounts", "link")
    click(root, "Make a reset link for forgetful")
    expect(root.locator("#link")).to_contain_text("/reset/")
    expect(reset(root.locator("#link").inner_text()).get_by_role("link", name="Account of")).to_have_text(
        "forgetful"
    )
