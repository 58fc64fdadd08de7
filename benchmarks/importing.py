"""A large knowledge base, from its upload to a real `tightlink serve` until it can be searched. Linux only.

python -m benchmarks DATA_DIR --only importing
"""

import gzip
import json
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from rich.console import Console
from rich.progress import Progress

from benchmarks.command import kept_unless
from benchmarks.end_to_end import Json, MemoryWatch, Project, serving
from benchmarks.results import table


def processor_seconds() -> dict[int, float]:
    return {child.pid: sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True)}


def measure(source: Path, every: int) -> Json:
    """Imports one in `every` entities, on a new server whose workers have started."""
    with gzip.open(source) as file:
        lines = file.readlines()[::every]
    last = json.loads(lines[-1])["id"]
    with tempfile.TemporaryDirectory() as folder, Progress(console=Console(stderr=True)) as progress:
        first, whole = Path(folder) / "first.jsonl", Path(folder) / source.name
        first.write_bytes(lines[0])
        whole.write_bytes(gzip.compress(b"".join(lines), compresslevel=1))
        with MemoryWatch() as memory, serving(os.environ | {"TIGHTLINK_DATA_DIR": f"{folder}/data"}) as api:
            warm_up, project = Project(api, "Warm-up", 0), Project(api, "Places", 0)
            warm_up.upload("kb", first)
            warm_up.wait_for_workers(progress)

            started, before = time.monotonic(), processor_seconds()
            project.upload("kb", whole)
            project.wait_for_workers(progress)
            found = project.call("GET", f"{project.path}/entities/", params={"q": last})["results"]
            seconds, after = time.monotonic() - started, processor_seconds()
            if last not in [entity["id"] for entity in found]:
                raise SystemExit(f"A search does not find the last entity, {last}.")
            peaks = [peak["mb"] for pid, peak in memory.peaks.items() if pid in after]
    return {
        "entities": len(lines),
        "seconds": seconds,
        "worker_seconds": max(spent - before.get(pid, 0) for pid, spent in after.items()),
        "largest_mb": max(peaks),
        "all_mb": sum(peaks),
    }


def tables(data: Path, quick: bool) -> dict[str, str]:
    source = data / "toponyms" / "entities-284k.jsonl.gz"
    tenth, whole = (
        kept_unless(quick, f"importing/one-in-{every}", partial(measure, source, every))
        for every in ((100, 10) if quick else (10, 1))
    )
    times = "seconds", "worker_seconds"
    rows = [
        [f"{run['entities']:,}", *(f"{run[key]:.1f}" for key in times), run["largest_mb"], run["all_mb"]]
        for run in (tenth, whole)
    ]
    rows.append(["ratio", *(f"{whole[key] / tenth[key]:.1f}" for key in times), "", ""])
    header = "entities", "seconds", "worker's CPU seconds", "largest process (MB)", "all peaks summed (MB)"
    return {"importing": table(header, rows)}
