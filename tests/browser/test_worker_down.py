import sqlite3
from contextlib import closing, contextmanager, suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.steps import document, key_for, read_mention

ENTITIES = [{"id": "city", "name": "Paris"}]
DOCUMENTS = [document(f"d{day}", f"On day {day} they spoke of [Paris].") for day in range(4)]


@contextmanager
def hanging_workers(server):
    """The server restarts a dead worker at once, so they are frozen first and killed at the end."""
    workers = psutil.Process(server.process.pid).children(recursive=True)
    try:
        with closing(sqlite3.connect(server.data_dir / "tightlink.sqlite3", timeout=60)) as database:
            # None may freeze while it holds the database's write lock.
            database.execute("BEGIN IMMEDIATE")
            for process in workers:
                process.suspend()
        yield
    finally:
        for process in workers:
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.mark.slow
def test_the_dashboard_says_that_no_worker_runs_while_labelling_goes_on(server, make_project, open_as):
    project = make_project(ENTITIES, DOCUMENTS, retrain_every=1)
    dashboard, page = (open_as("admin", project, name) for name in ("dashboard", "label"))
    jobs, warning = dashboard.locator("#jobs"), dashboard.locator("#stalled")
    expect(jobs).to_contain_text("Version 1")
    expect(warning).to_be_hidden()

    with hanging_workers(server):
        for given in (1, 2):
            read_mention(page)
            page.keyboard.press(key_for(page, "city"))
            expect(page.locator("#budget-text")).to_contain_text(f"{given} of 10")
            expect(warning).to_be_visible()
        expect(warning).to_contain_text("quick")

    expect(jobs).to_contain_text("Version 2: 2 labels")
    expect(warning).to_be_hidden()
