"""The whole job on real corpora, through the REST API of a real `tightlink serve`. Linux only.

The labels of train.jsonl are withheld from the upload and stand in for the expert. Each corpus starts with an
empty embedding cache.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import httpx2
import psutil
from rich.console import Console
from rich.progress import Progress

from benchmarks.command import kept_unless
from benchmarks.results import table
from modeling.formats import document_json, read_documents, write_lines
from modeling.records import Label, Labels, Span, labels_of

TEST_SPLITS = {"annoctr": "test.jsonl", "aida": "testa.jsonl"}
TIGHTLINK = [sys.executable, "-P", "-m", "tightlink"]
BUDGET = 200
ANSWERS_BEFORE_ENCODING = 5
POLL_SECONDS = 0.2

Json = dict[str, Any]


class MemoryWatch:
    """The kernel's high-water mark (VmHWM) of every process that this one starts, directly or not."""

    def __init__(self) -> None:
        self.peaks: dict[int, Json] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> "MemoryWatch":
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            for process in psutil.Process().children(recursive=True):
                with suppress(OSError, psutil.Error):
                    status = Path(f"/proc/{process.pid}/status").read_text()
                    if peak := re.search(r"VmHWM:\s*(\d+)", status):
                        self.peaks[process.pid] = {"process": _role(process), "mb": int(peak[1]) // 1024}


def _role(process: psutil.Process) -> str:
    if command := re.search(r"-m tightlink (worker --queues \S+|\w+)", " ".join(process.cmdline())):
        return command[1]
    parent = process.parent()
    return f"child of {_role(parent)}" if parent and parent.pid != os.getpid() else process.name()


class Project:
    """One project, as its admin and its only expert reach it."""

    def __init__(self, api: httpx2.Client, name: str, budget: int) -> None:
        self.api = api
        self.settings = self.call("POST", "projects/", json={"name": name, "budget": budget})
        self.path = f"projects/{self.settings['id']}"

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.api.request(method, path, **options)
        if response.is_error:
            raise SystemExit(f"{method} {path} answered {response.status_code}: {response.text[:500]}")
        return response.json()

    def upload(self, what: str, path: Path, **fields: str) -> None:
        with path.open("rb") as file:
            self.call("POST", f"{self.path}/{what}/", files={"file": file}, data=fields)

    def jobs(self, **query: str) -> list[Json]:
        return self.call("GET", f"{self.path}/jobs/", params=query)

    def unfinished_jobs(self) -> list[Json]:
        jobs = self.call("GET", f"{self.path}/status/")["jobs"]
        for job in jobs:
            if job["state"] == "failed":
                raise SystemExit(f"The job {job['kind']} failed: {job['error']}")
        return [job for job in jobs if job["state"] in ("queued", "running")]

    def curve(self, metric: str = "in_kb") -> list[Json]:
        return self.call("GET", f"{self.path}/curve/", params={"metric": metric})["points"]

    def next_assignment(self) -> Json | None:
        idle_polls = 0
        while (offer := self.call("POST", f"{self.path}/next/"))["state"] not in ("ready", "finished"):
            idle_polls = 0 if self.unfinished_jobs() else idle_polls + 1
            if idle_polls > 10:
                raise SystemExit(f"No mention is offered, and no job is under way: {offer['detail']}")
            time.sleep(POLL_SECONDS)
        return offer.get("assignment")

    def answer(self, assignment: Json, labels: Labels) -> bool:
        """Answers as the withheld labels say, and tells whether that spent a unit of the budget."""
        label = labels.get(Span(assignment["document"], assignment["start"], assignment["end"]))
        self.call("PUT", f"assignments/{assignment['id']}/answer/", json=answer_for(label))
        return label is not None

    def wait_for_workers(self, progress: Progress) -> None:
        bar = progress.add_task("", total=1)
        while jobs := self.unfinished_jobs():
            job = max(jobs, key=lambda job: job["progress"])
            progress.update(bar, description=job["step"] or job["kind"], completed=job["progress"])
            time.sleep(POLL_SECONDS if job["kind"] != "encode" else 1)
        progress.remove_task(bar)

    def export(self, path: Path, progress: Progress) -> None:
        job = self.call("POST", f"{self.path}/exports/", json={"kind": "linker"})["job"]
        self.wait_for_workers(progress)
        path.write_bytes(
            self.api.get(self.call("GET", f"jobs/{job}/")["download"]).raise_for_status().content
        )


def answer_for(label: Label | None) -> Json:
    if label is None:
        return {"kind": "skip"}
    if not label.entities:
        return {"kind": "not_a_mention" if label.rejected else "nil"}
    if len(label.entities) > 1:
        return {"kind": "entity", "entities": label.entities}
    return {"kind": "entity", "entity": label.entities[0]}


@contextmanager
def serving(env: dict[str, str]) -> Iterator[httpx2.Client]:
    command = [*TIGHTLINK, "serve", "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout or ())
            if not (address := next(filter(None, addresses), None)):
                raise SystemExit("The server stopped while starting.")
            token = subprocess.check_output(
                [*TIGHTLINK, "token", "expert", "--create-admin"], env=env, text=True
            )
            headers = {"Authorization": f"Token {token.strip()}"}
            base_url = f"{address[0]}/api/v1/"
            with httpx2.Client(base_url=base_url, headers=headers, timeout=300, trust_env=False) as api:
                yield api
        finally:
            server.terminate()


def withhold_labels(source: Path, pool: Path) -> Labels:
    documents = read_documents(source)
    with pool.open("w", encoding="utf-8") as stream:
        for document in documents:
            mentions = tuple(replace(mention, label=None) for mention in document.mentions or ())
            write_lines([document_json(replace(document, mentions=mentions))], stream)
    return labels_of(documents)


def seconds_between(job: Json, start: str, end: str) -> float:
    return round((datetime.fromisoformat(job[end]) - datetime.fromisoformat(job[start])).total_seconds(), 2)


def label(project: Project, source: Path, pool: Path, labels: Labels, progress: Progress) -> Json:
    """Uploads, then spends the budget. It waits for each retrain, as a person's pace would."""
    started = time.monotonic()
    project.upload("kb", source / "entities.jsonl")
    project.upload("documents", source / TEST_SPLITS[source.name], role="test")
    project.upload("documents", pool)
    assignment = project.next_assignment()
    result: Json = {
        "first_mention_seconds": round(time.monotonic() - started, 1),
        "still_encoding_at_first_mention": any(job["kind"] == "encode" for job in project.unfinished_jobs()),
    }
    progress.log(f"{source.name}: first mention after {result['first_mention_seconds']} s")

    spent, budget = 0, project.settings["budget"]
    bar = progress.add_task(f"{source.name}: answers", total=budget)
    while assignment:
        spent += project.answer(assignment, labels)
        progress.update(bar, completed=spent)
        if spent == ANSWERS_BEFORE_ENCODING:
            project.wait_for_workers(progress)
            result["encoded_after_seconds"] = round(time.monotonic() - started, 1)
            progress.log(f"{source.name}: encoded after {result['encoded_after_seconds']} s")
        elif spent > ANSWERS_BEFORE_ENCODING and spent % project.settings["retrain_every"] == 0:
            project.wait_for_workers(progress)
            progress.log(
                f"{source.name}: {spent} answers, in-KB accuracy {project.curve()[-1]['accuracy']:.3f}"
            )
        assignment = project.next_assignment()
    project.wait_for_workers(progress)
    progress.remove_task(bar)

    retrains, curve = project.jobs(kind="train"), project.curve()
    return result | {
        "answers": spent,
        "last_retrain": {
            "labels": curve[-1]["labels"],
            "seconds": seconds_between(retrains[0], "started_at", "finished_at"),
            "seconds_with_queueing": seconds_between(retrains[0], "created_at", "finished_at"),
        },
        "retrain_seconds": [seconds_between(job, "started_at", "finished_at") for job in reversed(retrains)],
        "in_kb_curve": [[point["spent"], point["accuracy"]] for point in curve],
    }


def run(source: Path, budget: int, progress: Progress) -> Json:
    with tempfile.TemporaryDirectory(prefix="tightlink-benchmark-") as name, MemoryWatch() as memory:
        folder = Path(name)
        env = os.environ | {
            "TIGHTLINK_DATA_DIR": str(folder / "data"),
            "TIGHTLINK_CACHE_DIR": str(folder / "cache"),
            "DATABASE_URL": "",
            "REDIS_URL": "",
        }
        pool, bundle = folder / "pool.jsonl", folder / "linker.zip"
        labels = withhold_labels(source / "train.jsonl", pool)
        with serving(env) as api:
            project = Project(api, source.name, budget)
            result = label(project, source, pool, labels, progress)
            project.export(bundle, progress)
        progress.log(f"{source.name}: evaluating the exported linker")
        command = [*TIGHTLINK, "evaluate", str(bundle), str(source / TEST_SPLITS[source.name]), "--json"]
        scores = json.loads(subprocess.check_output(command, env=env))

    peaks = sorted(memory.peaks.values(), key=lambda peak: -peak["mb"])
    conditions = {"corpus": source.name, "cores": os.cpu_count()}
    return conditions | {
        "in_kb": scores["in_kb"],
        "overall": scores["overall"],
        **result,
        "peak_memory": peaks,
    }


def measure(source: Path, budget: int) -> Json:
    with Progress(console=Console(stderr=True, log_path=False), transient=True) as progress:
        return run(source, budget, progress)


def tables(data: Path, quick: bool) -> dict[str, str]:
    """`quick` gives 20 answers on the first corpus."""
    rows = []
    for name in list(TEST_SPLITS)[: 1 if quick else None]:
        result = kept_unless(
            quick, f"end_to_end/{name}", partial(measure, data / name, 20 if quick else BUDGET)
        )
        encoding = "while" if result["still_encoding_at_first_mention"] else "after"
        rows.append(
            [
                name,
                "{accuracy:.1%} ({low:.1%} to {high:.1%})".format(**result["in_kb"]),
                f"{result['first_mention_seconds']} s, {encoding} encoding",
                f"{result['encoded_after_seconds']:.0f} s",
                f"{result['last_retrain']['seconds']:.1f} s",
                f"{result['peak_memory'][0]['mb'] / 1024:.1f} GB",
            ]
        )
    header = ["corpus", "in-KB accuracy", "first mention", "all encoded", "last retrain", "largest process"]
    return {"end-to-end": table(header, rows)}
