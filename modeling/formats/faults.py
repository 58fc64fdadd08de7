"""What is wrong with a file and where, and how a message quotes the user's values."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from modeling.errors import InputError
from modeling.formats.limits import MAX_FAULTS

Place = int | str
"""A line's number or, in a format whose parser keeps no lines, words such as "item 3"."""


@dataclass(frozen=True, slots=True)
class Fault:
    """`file` is the name inside an archive or folder, and blank for a single file."""

    file: str
    place: Place
    cause: str

    @property
    def where(self) -> str:
        place = f"line {self.place}" if isinstance(self.place, int) else self.place
        return ", ".join(filter(None, (self.file, place)))

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}" if self.where else self.cause


class LineError(InputError):
    """A fault after which the rest of the file cannot be read."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class FaultyFileError(InputError):
    """Its message gives the first fault, and `faults` lists them."""

    def __init__(self, name: str, faults: Sequence[Fault]) -> None:
        message = f"{name}{',' if faults[0].where else ':'} {faults[0]}"
        if len(faults) > 1:
            count = f"{len(faults):,}{' or more' if len(faults) >= MAX_FAULTS else ''}"
            message += f" (the first of {count} faults)"
        super().__init__(message)
        self.faults = tuple(faults)


def shown(value: object, width: int = 80) -> str:
    """A user's value, short and safe to print or store."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text if len(text) <= width else text[:width] + "…"


def listed(names: Collection[str], most: int = 12) -> str:
    return ", ".join(shown(name, 40) for name in islice(names, most)) + (", …" if len(names) > most else "")


def quoted_cause(error: BaseException) -> str:
    """A library's complaint, which may hold any part of the file."""
    return shown(str(error), 160)
