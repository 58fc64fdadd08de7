"""From an empty server to a linker that works elsewhere, by the pages alone."""

import json
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    PASSWORD,
    click,
    document,
    key_for,
    labelled_mentions,
    read_mention,
    sign_in,
    write_lines,
)
from tests.live import ROOT

KB = """id,name,description,aliases
planet,Mercury (planet),The small planet that orbits closest to the Sun,Mercury
metal,Mercury (element),A toxic liquid metal used in thermometers,Mercury|quicksilver
cat,Jaguar (animal),A spotted big cat that hunts in the rainforest,Jaguar
car,Jaguar Cars,A maker of luxury saloons and sports cars,Jaguar
island,Java (island),A volcanic island of Indonesia,Java
language,Java (language),A programming language that runs on a virtual machine,Java
comet,Halley's Comet,A comet that returns every 76 years,
"""
POOL = [
    ("planet", "The probe reached [Mercury] after seven years in orbit."),
    ("planet", "[Mercury] is hard to see because it stays near the Sun."),
    ("metal", "The old thermometer leaked [mercury] onto the bench."),
    ("metal", "Fish from the lake carry high levels of [mercury]."),
    ("cat", "A [jaguar] crossed the river at dusk."),
    ("cat", "The rangers fitted the young [jaguar] with a collar."),
    ("car", "She parked the [Jaguar] outside the hotel."),
    ("car", "[Jaguar] recalled two thousand saloons."),
    ("island", "Rice terraces cover the hills of central [Java]."),
    ("island", "The ferry leaves [Java] at noon."),
    ("language", "The billing service is written in [Java]."),
    ("language", "A new [Java] compiler halved the build time."),
]
TEST = [
    ("planet", "Craters cover the surface of [Mercury]."),
    ("metal", "Miners were poisoned by [mercury] vapour."),
    ("cat", "The [jaguar] dragged its prey up the bank."),
    ("car", "The [Jaguar] needs a new gearbox."),
    ("island", "An eruption closed the airports of [Java]."),
    ("language", "The course teaches [Java] and databases."),
]
BUDGET = 6

LINK_ELSEWHERE = """
import json, sys, tightlink
linker = tightlink.load("linker.zip")
for document in json.load(sys.stdin):
    spans = [(mention["start"], mention["end"]) for mention in document["mentions"]]
    for link in linker.link(document["text"], spans):
        fields = {name: getattr(link, name) for name in ("start", "end", "entity", "confidence")}
        print(json.dumps({"document": document["id"], **fields}))
"""


def test_the_whole_job(server, new_page, tmp_path):
    test_set = [document(f"test-{at}", text, entity=entity) for at, (entity, text) in enumerate(TEST)]
    admin, expert = new_page(), new_page()

    project = create_project(admin, server.setup_link)
    upload(admin, tmp_path, test_set)
    add_expert(admin)

    click(admin, "Dashboard", "link")
    expect(admin.get_by_text(re.compile(r"With no labels: \d"))).to_be_visible()
    admin.get_by_text("Show as a table").click()
    expect(admin.locator("#points tr")).to_have_count(1)
    reloads = []
    admin.on("load", reloads.append)

    expert.goto("/")
    sign_in(expert, "expert")
    expert.get_by_role("link", name="Namesakes").click()
    given = label_by_keyboard(expert)

    newest = admin.locator("#points tr").first.locator("td")
    expect(newest.nth(1)).to_have_text(str(BUDGET))
    expect(newest.last).to_have_text(str(len(TEST)))
    expect(admin.locator("#spent")).to_have_text(str(BUDGET))
    expect(admin.locator("#accuracy")).to_have_text(newest.nth(3).inner_text())
    expect(admin.locator("#chart canvas")).to_be_visible()
    assert reloads == []

    click(admin.get_by_role("navigation", name="Project"), "Export", "link")
    labels = labelled_mentions(export(admin, "labels", tmp_path / "labels.jsonl").read_bytes())
    stored = {id: "rejected" if label.get("rejected") else label["entity"] for id, label in labels.items()}
    assert {id: label for id, label in stored.items() if id.startswith("pool")} == given

    bundle = export(admin, "linker", tmp_path / "elsewhere" / "linker.zip")
    version = re.search(r"Version (\d+)", admin.locator("#linker .job").inner_text())[1]
    in_the_app = server.api.get(f"projects/{project}/versions/{version}/predictions/").json()
    assert len(in_the_app) == len(TEST)
    # Another process encodes the texts again in other batches, which moves the last digits of a float.
    assert link_offline(bundle, test_set) == [
        pytest.approx(prediction, abs=1e-4) for prediction in in_the_app
    ]


def create_project(page, setup_link):
    page.goto(setup_link)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    click(page, "Create the account")
    click(page, "Projects", "link")
    click(page, "New project", "link")
    page.get_by_label("Name", exact=True).fill("Namesakes")
    page.get_by_label("Budget", exact=True).fill(str(BUDGET))
    page.get_by_text("Advanced settings").click()
    page.get_by_label("Answers between retrainings").fill("2")
    click(page, "Create the project")
    page.wait_for_url("**/data/")
    return page.url.split("/")[-3]


def upload(page, folder, test_set):
    (folder / "kb.csv").write_text(KB)
    page.get_by_label("Knowledge base file").set_input_files(folder / "kb.csv")
    click(page, "Import 7 entities")
    expect(page.locator(".job", has_text="kb.csv")).to_contain_text("7 entities")

    pool = [document(f"pool-{at}", text) for at, (_, text) in enumerate(POOL)]
    for name, use, documents in (
        ("test.jsonl", "As a test set", test_set),
        ("pool.jsonl", "For labelling", pool),
    ):
        page.get_by_label("Documents file").set_input_files(write_lines(folder / name, documents))
        page.get_by_label(use).check()
        click(page, f"Import {len(documents)} documents")
        expect(page.locator(".job", has_text=name)).to_contain_text(f"{len(documents)} documents")


def add_expert(page):
    click(page, "Add your experts", "link")
    page.get_by_label("Username").fill("expert")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Add the member")
    expect(page.get_by_role("button", name="Remove expert")).to_be_visible()


def label_by_keyboard(page):
    """Spends the budget with every kind of answer, and returns the label given to each document."""
    truth = {f"pool-{at}": entity for at, (entity, _) in enumerate(POOL)}
    given = {}

    skipped = read_mention(page)
    page.keyboard.press("s")

    mistaken = read_mention(page)
    page.keyboard.type("nn")
    assert read_mention(page) != mistaken
    page.keyboard.press("u")
    assert read_mention(page) == mistaken
    page.keyboard.press(key_for(page, truth[mistaken]))
    given[mistaken] = truth[mistaken]

    given[read_mention(page)] = None
    page.keyboard.type("nn")
    given[read_mention(page)] = "rejected"
    page.keyboard.press("x")

    given[read_mention(page)] = "comet"
    page.keyboard.type("/haley's comet")
    expect(page.get_by_role("option").first).to_contain_text("Halley's Comet")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    while len(given) < BUDGET:
        shown = read_mention(page)
        given[shown] = truth[shown]
        page.keyboard.press(key_for(page, truth[shown]))

    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert skipped not in given
    return given


def export(page, kind, path):
    click(page, f"Export the {kind}")
    with page.expect_download() as download:
        click(page.locator(f"#{kind}"), "Download", "link")
    download.value.save_as(path)
    return path


def link_offline(bundle, documents):
    """Runs the bundle as on another machine: in its own folder, with no model hub and empty caches."""
    folder = bundle.parent
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HF_", "TIGHTLINK_", "DJANGO_"))
    }
    env |= {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(folder / "hub"),
        "TIGHTLINK_CACHE_DIR": str(folder / "cache"),
    }
    printed = subprocess.check_output(
        [sys.executable, "-c", LINK_ELSEWHERE],
        input=json.dumps(documents),
        text=True,
        cwd=folder,
        env=env | {"PYTHONPATH": str(ROOT)},
    )
    return [json.loads(line) for line in printed.splitlines()]
