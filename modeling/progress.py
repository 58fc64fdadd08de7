"""How long work reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done, in the user's words, and the share of it that is finished."""


def silent(step: str, share: float) -> None:
    """The progress report of a caller who wants none."""
