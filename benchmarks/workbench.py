"""What an expert waits for, against a real `tightlink serve`: the next mention in Chromium, and search.

The time of a key press runs from its event to the frame that shows the next mention, on the page's own clock.
"""

import gzip
import json
import random
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.results import kept, table
from tests.live import Server, serve, wait_until

CORPUS = "bible_people"
READY = "#labelling[aria-busy=false] #workbench:visible"
STOPWATCH = """() => {
  window.laps = [];
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const lap = () => laps.push([pressed, performance.now()].map((at) => (performance.timeOrigin + at) / 1000));
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(lap)))
    .observe(document.getElementById("workbench"), { attributeFilter: ["data-assignment"] });
}"""


@contextmanager
def _project(entities: Path, **settings: Any) -> Iterator[tuple[Server, int, Path]]:
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder) / "data") as server:
        project = server.api.post("projects/", json={"name": "Benchmark", **settings}).json()["id"]
        job = server.upload(project, "kb", entities)
        wait_until(lambda: server.api.get(f"jobs/{job}/").json()["finished_at"], seconds=1800)
        server.wait_for_job(job)
        yield server, project, Path(folder)


def _unlabelled(source: Path, target: Path, count: int | None) -> Path:
    documents = [json.loads(line) for line in source.read_bytes().splitlines()[:count]]
    for document in documents:
        document["mentions"] = [{"start": m["start"], "end": m["end"]} for m in document["mentions"]]
    target.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return target


def _answer(page: Page, count: int) -> list[list[float]]:
    """When each key was pressed and when the next mention showed, in seconds since the epoch."""
    page.evaluate("laps.length = 0")
    for done in range(1, count + 1):
        page.wait_for_selector(READY)
        page.keyboard.press("1" if page.locator("#candidates li").count() else "x")
        page.wait_for_function("done => laps.length >= done", arg=done)
    return page.evaluate("laps")


def key_presses(data: Path, count: int, documents: int | None) -> dict[str, list[float]]:
    """Milliseconds with no training, and then of the presses that a training job ran beside."""
    settings = {"budget": 10 * count, "retrain_every": 10 * count, "auto_fine_tune": False}
    with _project(data / CORPUS / "entities.jsonl", **settings) as (server, project, folder):
        path = f"projects/{project}/"
        server.upload(
            project, "documents", _unlabelled(data / CORPUS / "train.jsonl", folder / "pool.jsonl", documents)
        )
        wait_until(lambda: server.api.get(f"{path}versions/").json(), seconds=1800)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(bypass_csp=True)  # Playwright's waiting evaluates strings.
            page.set_default_timeout(120_000)
            page.goto(server.api.post(f"{path}invitations/", json={}).json()["link"])
            page.get_by_label("Username").fill("expert")
            password = secrets.token_hex()
            for field in page.get_by_label("Password").all():
                field.fill(password)
            page.keyboard.press("Enter")
            page.wait_for_selector(READY)
            page.evaluate(STOPWATCH)
            idle = _answer(page, count)
            server.api.patch(path, json={"retrain_every": 1}).raise_for_status()
            busy = _answer(page, 2 * count)
        trainings = [
            [datetime.fromisoformat(job[end]).timestamp() for end in ("started_at", "finished_at")]
            for job in server.api.get(f"{path}jobs/?kind=train").json()
            if job["state"] == "done"
        ]
    during = [lap for lap in busy if any(began < lap[1] and lap[0] < ended for began, ended in trainings)]
    return {
        name: [1000 * (shown - pressed) for pressed, shown in laps]
        for name, laps in {"idle": idle, "during": during}.items()
    }


def searches(data: Path, count: int, size: int | None) -> dict[str, Any]:
    """Names with one letter dropped or two swapped. One is found if a result has the right name."""
    lines = gzip.decompress((data / "toponyms" / "entities-284k.jsonl.gz").read_bytes()).splitlines()[:size]
    draw = random.Random(0)
    names = draw.sample([name for line in lines if len(name := json.loads(line)["name"]) >= 5], count)
    times, found = [], 0
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        Path(file.name).write_bytes(b"\n".join(lines))
        with _project(Path(file.name), budget=0) as (server, project, _):
            for name in names:
                at = draw.randrange(len(name) - 1)
                typed = name[:at] + name[at + 1] + draw.choice(["", name[at]]) + name[at + 2 :]
                began = time.perf_counter()
                results = server.api.get(f"projects/{project}/entities/", params={"q": typed}).json()[
                    "results"
                ]
                times.append(1000 * (time.perf_counter() - began))
                found += any(result["name"] == name for result in results)
    return {"entities": len(lines), "times": times, "found": found}


def tables(data: Path, quick: bool) -> dict[str, str]:
    if quick:
        keys, search = key_presses(data, 15, 40), searches(data, 100, 20_000)
    else:
        keys = kept("workbench/keys", lambda: key_presses(data, 100, None))
        search = kept("workbench/search", lambda: searches(data, 500, None))
    rows = {
        "key press to next mention": keys["idle"],
        "the same during a retrain": keys["during"],
        f"misspelt name among {search['entities']:,} entities ({search['found']} found)": search["times"],
    }
    figures = [
        [name, len(times), *(f"{np.percentile(times, at):.0f}" if times else "–" for at in (50, 95)), 100]
        for name, times in rows.items()
    ]
    return {"workbench": table(["wait", "n", "median, ms", "p95, ms", "target for p95"], figures)}
