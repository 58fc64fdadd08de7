"""Labelling under load, embedded and deployed. A cycle is asking for a mention and answering it.

The answers are the corpus's own, and the project retrains after every five, as it does by default.
"""

import gzip
import json
import statistics
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoModel, AutoTokenizer

from benchmarks.crowd import Key, Shift, admin_of, invite
from benchmarks.results import kept, table
from modeling.features.cache import default_cache_dir
from modeling.settings import ENGLISH_ENCODER
from tests.live import Site, serve, wait_until
from tests.servers import EMBEDDED
from tests.stack import deploy

CACHE = {"TIGHTLINK_CACHE_DIR": str(default_cache_dir())}
MODES = {"embedded": partial(serve, env=EMBEDDED), "deployed": partial(deploy, env=CACHE)}
PATIENCE = 3600
MENTIONS_PER_FILE = 200_000
TEAM, THOUGHT_SECONDS = 50, 5

Record = dict[str, Any]


def _lines(content: bytes) -> list[Record]:
    return [json.loads(line) for line in content.splitlines()]


def _upload(site: Site, project: int, what: str, records: Iterable[Record]) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
        file.flush()
        job = site.upload(project, what, file.name)
    wait_until(lambda: site.api.get(f"jobs/{job}/").json()["finished_at"], PATIENCE)
    site.wait_for_job(job)


def _settle(site: Site, project: int) -> None:
    def is_idle() -> bool:
        jobs = site.api.get(f"projects/{project}/status/").json()["jobs"]
        assert not any(job["state"] == "failed" for job in jobs), jobs
        return all(job["finished_at"] for job in jobs)

    wait_until(is_idle, PATIENCE)


@contextmanager
def _project(
    mode: str, entities: list[Record], documents: list[Record], **settings: Any
) -> Iterator[tuple[Site, int, dict[Key, str | None]]]:
    """Encoded, with a first version and no labels. The labels that were taken out are yielded too."""
    ids = {entity["id"] for entity in entities}
    truth = {
        (d["id"], m["start"], m["end"]): m.get("entity") if m.get("entity") in ids else None
        for d in documents
        for m in d["mentions"]
    }
    files: list[list[Record]] = [[] for _ in range(1 + len(truth) // MENTIONS_PER_FILE)]
    for number, document in enumerate(documents):
        mentions = [{k: m[k] for k in ("start", "end", "candidates") if k in m} for m in document["mentions"]]
        files[number % len(files)].append({**document, "mentions": mentions})
    with tempfile.TemporaryDirectory() as folder, MODES[mode](Path(folder) / "data") as site:
        body = {"name": "Load", "budget": 10_000, "auto_fine_tune": False, **settings}
        project = site.api.post("projects/", json=body).raise_for_status().json()["id"]
        _upload(site, project, "kb", entities)
        for file in files:
            _upload(site, project, "documents", file)
        _settle(site, project)
        yield site, project, truth


def _figures(shift: Shift) -> Record:
    return {
        "cycles": len(shift.times),
        "mean": statistics.fmean(shift.times),
        "median": statistics.median(shift.times),
        "p95": float(np.percentile(shift.times, 95)),
        "rate": len(shift.times) / shift.seconds,
        "waited": shift.waited,
        "errors": shift.errors,
        "twice": len(shift.given) - len(set(shift.given)),
    }


def _aida(data: Path, mode: str) -> Any:
    return _project(
        mode, *(_lines((data / "aida" / f).read_bytes()) for f in ("entities.jsonl", "train.jsonl"))
    )


def without_pauses(data: Path, mode: str, clients: int, cycles: int) -> Record:
    with _aida(data, mode) as (site, project, truth):
        return _figures(Shift(truth).work(invite(site, project, clients), cycles // clients))


def in_one_request(data: Path, mode: str, cycles: int) -> Record:
    with _aida(data, mode) as (site, project, truth):
        return _figures(Shift(truth, onward=True).work(invite(site, project, 1), cycles))


def team(data: Path, mode: str, turns: int) -> Record:
    """A fine-tuning runs beside the retrains, and an admin watches the dashboard."""
    with _aida(data, mode) as (site, project, truth):
        experts, path = invite(site, project, TEAM), f"projects/{project}/"
        Shift(truth).work(experts, 8, every=THOUGHT_SECONDS)
        _settle(site, project)
        job = site.api.post(f"{path}fine-tuning/").raise_for_status().json()["job"]
        wait_until(lambda: site.api.get(f"jobs/{job}/").json()["started_at"])
        before = len(site.api.get(f"{path}versions/").json())
        shift = Shift(truth).work(experts, turns, every=THOUGHT_SECONDS, watcher=admin_of(site, project))
        return _figures(shift) | {
            "versions": len(site.api.get(f"{path}versions/").json()) - before,
            "fine_tuning": site.api.get(f"jobs/{job}/").json()["state"],
        }


def scale(data: Path, mode: str, entities: int, mentions: int) -> Record:
    """Copies of one corpus. The encoder has no layers, or this would take hours: no timed call runs it."""
    kb = _lines(gzip.decompress((data / "toponyms" / "entities-284k.jsonl.gz").read_bytes()))
    originals = _lines((data / "toponyms" / "train.jsonl").read_bytes())
    copies = ({**d, "id": f"{d['id']}-{copy}"} for copy in count() for d in originals)
    per_document = statistics.fmean(len(d["mentions"]) for d in originals)
    documents = list(islice(copies, round(mentions / per_document)))
    kb = kb[:: round(len(kb) / entities)]
    with tempfile.TemporaryDirectory() as encoder:
        AutoModel.from_pretrained(ENGLISH_ENCODER, num_hidden_layers=0).save_pretrained(encoder)
        AutoTokenizer.from_pretrained(ENGLISH_ENCODER).save_pretrained(encoder)
        with _project(mode, kb, documents, encoder=encoder) as (site, project, truth):
            experts, admin, shift, looks = invite(site, project, 1), admin_of(site, project), Shift(truth), []
            for _ in range(10):
                shift.work(experts, 15, every=0.2)
                _settle(site, project)
                looks.append(admin.look_at_dashboard())
    return _figures(shift) | {"entities": len(kb), "mentions": len(truth), "looks": looks}


def tables(data: Path, quick: bool) -> dict[str, str]:
    def result(run: Any, *arguments: Any) -> Record:
        name = "-".join(map(str, (run.__name__, *arguments)))
        return run(data, *arguments) if quick else kept(f"load/{name}", lambda: run(data, *arguments))

    cycles, turns, shrunk = (200, 4, 50) if quick else (1500, 12, 1)
    speed, size = [], []
    for mode in MODES:
        runs = {
            "1 client": result(without_pauses, mode, 1, cycles),
            "1 client, one request": result(in_one_request, mode, cycles),
            "10 clients": result(without_pauses, mode, 10, cycles),
            f"{TEAM} experts": result(team, mode, turns),
        }
        for name, run in runs.items():
            times = (f"{run[figure]:.0f}" for figure in ("mean", "median", "p95", "rate"))
            speed.append([mode, name, run["cycles"], *times, run["waited"], len(run["errors"]), run["twice"]])
        for part in (10 * shrunk, shrunk):
            run = result(scale, mode, 284_000 // part, 1_000_000 // part)
            times = (f"{ms:.0f}" for ms in (run["mean"], run["median"], statistics.median(run["looks"])))
            size.append([mode, f"{run['mentions']:,}", f"{run['entities']:,}", *times])
    figures = ["mean, ms", "median", "p95", "cycles/s", "had to wait", "errors", "given twice"]
    return {
        "load": table(["", "", "cycles", *figures], speed),
        "load-scale": table(["", "mentions", "entities", "cycle, mean ms", "median", "dashboard, ms"], size),
    }
