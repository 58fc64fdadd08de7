"""What a user does, for the tests to string together."""

import json

from playwright.sync_api import expect

MEMBER = "member"
PASSWORD = "a long phrase"


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def document(id, marked, **mention):
    """A document whose one mention is the part of `marked` in square brackets."""
    span = {"start": marked.index("["), "end": marked.index("]") - 1}
    return {"id": id, "text": marked.replace("[", "").replace("]", ""), "mentions": [span | mention]}


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def sign_in(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")


def read_mention(page):
    """Waits until the page takes an answer, and returns the id of the document on screen."""
    expect(page.locator("#labelling[aria-busy=false] #workbench")).to_be_visible()
    return page.locator("#source").text_content()


def key_for(page, entity):
    return (
        page.locator("#candidates button", has=page.get_by_text(entity, exact=True))
        .locator("kbd")
        .inner_text()
    )


def _export(server, project):
    started = server.api.post(f"projects/{project}/exports/", json={"kind": "labels"}).json()
    return server.api.get(server.wait_for_job(started["job"])["download"]).content


def exported_documents(server, project):
    return [json.loads(line) for line in _export(server, project).splitlines()]


def exported_labels(server, project):
    """The labelled mentions of each document that has any, as the app exports them."""
    return labelled_mentions(_export(server, project))


def labelled_mentions(lines):
    return {
        document["id"]: mention
        for document in map(json.loads, lines.splitlines())
        for mention in document["mentions"]
        if "entity" in mention or mention.get("rejected")
    }


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def open_reader(page, key):
    page.keyboard.press(key)
    expect(page.locator("#sheet")).not_to_contain_text("Fetching")
