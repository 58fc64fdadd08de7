"""Which reader takes which file. A new format is a module like `jsonl` and a line in `FORMATS`."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Protocol

from modeling.errors import InputError
from modeling.formats import delimited, jsonl
from modeling.formats.parsing import Rules
from modeling.records import Document, Entity


class Format(Protocol):
    """Both functions yield each record with the line on which it starts."""

    def entities(self, data: bytes) -> Iterator[tuple[int, Entity]]: ...

    def documents(self, data: bytes, rules: Rules) -> Iterator[tuple[int, Document]]: ...


FORMATS: dict[tuple[str, ...], Format] = {
    (".jsonl", ".ndjson", ".json"): jsonl,
    (".csv", ".tsv", ".tab", ".txt"): delimited,
}


def format_of(name: str) -> Format:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix or ".jsonl"  # A pipe has no suffix.
    for suffixes, format in FORMATS.items():
        if suffix in suffixes:
            return format
    supported = ", ".join(suffix for suffixes in FORMATS for suffix in suffixes)
    raise InputError(f"{suffix} files are not supported: save it as JSON Lines or CSV ({supported})")
