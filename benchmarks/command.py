"""What the benchmarks' command lines share."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from benchmarks.results import kept


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="a folder with a folder for each corpus")
    parser.add_argument("--quick", action="store_true", help="small runs on train alone; nothing is kept")
    return parser


def kept_unless(quick: bool, name: str, run: Callable[[], Any]) -> Any:
    """A quick run is for trying a change, so it must never be answered from an earlier one."""
    return run() if quick else kept(name, run)


def show(tables: Mapping[str, str]) -> None:
    for name, text in tables.items():
        print(f"{name}\n\n{text}\n", flush=True)
