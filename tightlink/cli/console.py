"""Messages and progress, which go to standard error so that results can be piped."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress as Bars

from modeling.progress import Progress

SECONDS_BETWEEN_LINES = 10

errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and now and then a line in a log."""
    last_line = time.monotonic()
    live = errors.is_terminal
    with Bars(console=errors, transient=True, redirect_stdout=False, disable=not live) as bars:
        task = bars.add_task("Starting", total=None)

        def report(step: str, share: float) -> None:
            nonlocal last_line
            bars.update(task, description=step, completed=share, total=1)
            if not live and time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
                errors.print(f"{step}: {share:.0%}")
                last_line = time.monotonic()

        yield report


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
