"""Keeping each run's result, so that a long benchmark resumes, and showing results as tables."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "results"


def kept(name: str, run: Callable[[], Any]) -> Any:
    """The JSON result stored under this name, which is run first if there is none."""
    path = FOLDER / f"{name}.json"
    if not path.exists():
        print(f"Running {name}", file=sys.stderr, flush=True)
        text = json.dumps(run(), indent=1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_text(text)
        path.with_suffix(".partial").replace(path)
    return json.loads(path.read_text())


def timed(run: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The run's result, and the median of its seconds."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = run()
        seconds.append(time.perf_counter() - started)
    return result, statistics.median(seconds)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def percent(shares: Sequence[float], *, spread: bool = False) -> str:
    """The mean as a percentage, with the standard deviation if asked for."""
    mean = f"{100 * statistics.fmean(shares):.1f}"
    return f"{mean} ± {100 * statistics.stdev(shares):.1f}" if spread and len(shares) > 1 else mean
