"""Users' own files, by the data page."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect
from xlsxwriter import Workbook

from tests.browser.steps import click, document, key_for, read_mention, write_lines
from tests.live import ROOT

pytestmark = pytest.mark.slow

SHEET = [
    ["Things we track"],
    ["Code", "Name", "Description", "Called"],
    ["007", "Mercury (planet)", "The small planet that orbits closest to the Sun", "Mercury"],
    ["1E5", "Mercury (element)", "A toxic liquid metal used in thermometers", "Mercury|quicksilver"],
    ["W1", "World Health Organization", "The health agency of the United Nations", "WHO|they"],
    ["", "A row with no code", "", ""],
]
TEXTS = {
    "probe": ("007", "The probe orbits Mercury, close to the Sun, and they cheer."),
    "leak": ("1E5", "The thermometer leaked quicksilver, so they left."),
}
# Any attempt to reach the network ends the process, and the app's database needs Django.
LINK_ALONE = """
import json, os, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(1)

sys.addaudithook(refuse)
import tightlink

text = sys.argv[1]
links = tightlink.load("linker.zip").link(text)
print(json.dumps([[text[link.start : link.end], link.entity] for link in links]))
assert "django" not in sys.modules
"""


def test_a_spreadsheet_and_plain_texts_become_a_linker_for_raw_text(make_project, open_as, tmp_path):
    with Workbook(tmp_path / "things.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(SHEET):
            sheet.write_row(number, 0, row)
    with zipfile.ZipFile(tmp_path / "texts.zip", "w") as archive:
        for name, (_, text) in TEXTS.items():
            archive.writestr(f"texts/{name}.txt", text)
    page = open_as("admin", make_project(budget=len(TEXTS)), "data")

    page.get_by_label("Knowledge base file").set_input_files(tmp_path / "things.xlsx")
    expect(page.get_by_label("What “Code” holds")).to_have_value("id")
    page.get_by_label("What “Called” holds").select_option("Aliases")
    expect(page.locator("#kb .first")).to_contain_text("quicksilver")
    expect(page.locator("#kb .faults")).to_contain_text("line 6")
    click(page, "Import the rest: 3 entities")

    page.get_by_label("Documents file").set_input_files(tmp_path / "texts.zip")
    expect(page.get_by_role("heading", name="4 mentions found in 2 raw texts")).to_be_visible()
    click(page, "Exclude the 1 common word")
    expect(page.get_by_role("heading", name="2 mentions found in 2 raw texts")).to_be_visible()
    click(page, "Import 2 documents")

    click(page, "label mentions yourself", "link")
    for _ in TEXTS:
        entity, _ = TEXTS[read_mention(page).removesuffix(".txt")]
        page.keyboard.press(key_for(page, entity))
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    click(page, "Export", "link")
    click(page, "Export the linker")
    with page.expect_download() as download:
        click(page.locator("#linker"), "Download", "link")
    download.value.save_as(tmp_path / "alone" / "linker.zip")

    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "alone"), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", LINK_ALONE, "The WHO says they must ban toxic quicksilver."]
    printed = subprocess.check_output(command, cwd=tmp_path / "alone", env=env)
    assert json.loads(printed) == [["WHO", "W1"], ["quicksilver", "1E5"]]


def test_a_folder_keeps_its_paths_and_its_preview_survives_a_reload(make_project, open_as, tmp_path):
    for name in "2024/report.txt", "2025/report.txt", "2025/<b>Zürich.txt":
        (path := tmp_path / "reports" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("To Paris.")
    page = open_as("admin", make_project([{"id": "city", "name": "Paris"}]), "data")
    with page.expect_file_chooser() as chooser:
        click(page.locator("#documents"), "a whole folder")
    chooser.value.set_files(tmp_path / "reports")
    expect(page.locator("#documents .first")).to_contain_text("2024/report")

    page.reload()
    expect(page.locator("#documents .first")).to_contain_text("2025/<b>Zürich")
    click(page, "Import 3 documents")
    expect(page.locator("#documents .job")).to_contain_text("3 documents, 3 mentions")


def test_labels_on_a_removed_entity_are_settled_on_the_review_page(make_project, open_as, tmp_path):
    project = make_project([{"id": "old", "name": "Lutetia"}], [document("d", "To [Paris].", entity="old")])
    page = open_as("admin", project, "data")
    (tmp_path / "kb.csv").write_text("id,name\nnew,Paris\n")
    page.get_by_label("Knowledge base file").set_input_files(tmp_path / "kb.csv")
    expect(page.locator("#kb .findings")).to_contain_text("lacks the entities of 1 label")
    click(page, "Import 1 entity")

    click(page, "review them", "link")
    expect(page.locator("#removed .case")).to_contain_text("Lutetia")
    page.locator("#removed").get_by_role("combobox").fill("paris")
    page.get_by_role("option").click()
    expect(page.locator("#removed .case")).to_contain_text("Its labels now mean")


def test_a_failed_import_names_no_flag_of_the_command_line(server, make_project, open_as, tmp_path):
    project = make_project([{"id": "city", "name": "Paris"}])
    path = write_lines(tmp_path / "labels.jsonl", [document("d", "To [Paris].", entity="town")])
    server.wait_for_job(server.upload(project, "documents", path), "failed")
    error = open_as("admin", project, "data").locator("#documents .job .error")
    expect(error).to_contain_text("choose what becomes of unknown ids")
    assert "--" not in error.inner_text()
