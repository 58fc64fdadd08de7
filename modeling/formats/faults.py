"""How a fault learns its line, and how it quotes the user's value."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from modeling.errors import InputError


class LineError(InputError):
    """A fault whose line is known. Whoever opened the file adds the file's name."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LineError(line, str(error)) from None


def shown(value: object, width: int = 80) -> str:
    """A user's value, short and safe to print or store."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= width else text[:width] + "…"
