import pytest
from playwright.sync_api import Error, expect

from tests.browser.steps import click, document
from tests.live import wait_until

ENTITIES = [{"id": "city", "name": "Paris"}]


def test_a_broken_file_is_reported_by_line_and_stores_nothing(server, make_project, open_as, tmp_path):
    project = make_project()
    page = open_as("admin", project, "data")
    (tmp_path / "kb.jsonl").write_text('{"id": "a", "name": "A"}\n{"id": "b", "name": \n')
    page.get_by_label("Knowledge base file").set_input_files(tmp_path / "kb.jsonl")
    expect(page.locator("#kb .faults")).to_contain_text("line 2")
    assert server.api.get(f"projects/{project}/status/").json()["entities"] == 0


def test_a_failed_job_shows_its_cause_and_can_be_retried(server, make_project, open_as, tmp_path):
    project = make_project(ENTITIES, [document("d", "To [Paris].")], encoder=str(tmp_path / "missing"))
    page = open_as("admin", project, "dashboard")
    expect(page.locator("#failure")).to_contain_text("Encode the texts")
    failed = page.locator(".job", has_text="Encode the texts")
    expect(failed).to_contain_text("missing")
    with page.expect_response("**/retry/") as retried:
        click(failed, "Retry")
    assert retried.value.ok


def test_settings_are_checked_and_saved_and_the_project_can_be_deleted(server, make_project, open_as):
    project = make_project(audit_share=0.07)
    page = open_as("admin", project, "settings")
    page.get_by_label("Budget", exact=True).fill("99999999999")
    click(page, "Save the settings")
    expect(page.locator(".field:has(#budget) .field-error")).to_be_visible()

    page.get_by_label("Budget", exact=True).fill("50")
    page.get_by_text("Advanced settings").click()
    page.get_by_label("At random").check()
    click(page, "Save the settings")
    expect(page.get_by_text("The settings are saved")).to_be_visible()
    saved = server.api.get(f"projects/{project}/").json()
    assert (saved["budget"], saved["strategy"], saved["audit_share"]) == (50, "random", 0.07)

    click(page, "Delete the project…")
    click(page, "Delete for good")
    expect(page.get_by_role("heading", name="Projects")).to_be_visible()
    assert server.api.get(f"projects/{project}/").status_code == 404


def test_a_member_can_be_removed(server, make_project, open_as):
    project = make_project()
    page = open_as("admin", project, "members")
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Remove robot")
    expect(page.locator("#members tr")).to_have_count(1)
    assert "robot" not in server.api.get(f"projects/{project}/members/").text


def test_a_token_from_the_account_page_opens_the_api_until_it_is_revoked(server, make_project, open_as):
    project = make_project()
    page = open_as("expert", project, "label")
    page.get_by_role("link", name="Account of").click()
    page.get_by_label("What it is for").fill("<b>Nightly")
    click(page, "Make a token")
    expect(page.locator("#token")).to_be_visible()
    headers = {"Authorization": f"Token {page.locator('#token').inner_text()}"}
    assert server.api.get(f"projects/{project}/", headers=headers).json()["role"] == "expert"
    page.on("dialog", lambda dialog: dialog.accept())
    click(page, "Revoke the token <b>Nightly")
    expect(page.locator("#tokens tr")).to_have_count(0)
    assert server.api.get(f"projects/{project}/", headers=headers).status_code == 401


def test_an_inline_style_or_script_is_blocked_and_would_fail_any_test(new_page, errors):
    page = new_page()
    page.goto("/sign-in/")
    page.evaluate("document.body.setAttribute('style', 'display: none')")
    with pytest.raises(Error, match="TrustedScript"):
        page.add_script_tag(content="document.body.remove()")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    wait_until(lambda: page.title() and len(errors) == 2)
    assert "style-src-attr" in errors[0] and "trusted-types" in errors[1]
    errors.clear()
