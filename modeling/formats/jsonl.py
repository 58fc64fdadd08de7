"""JSON Lines: one entity or one document a line."""

import json
from collections.abc import Iterator
from typing import Any

from modeling.errors import InputError
from modeling.formats.decoding import decode
from modeling.formats.faults import at_line, shown
from modeling.formats.limits import MAX_NESTING
from modeling.formats.parsing import Rules, parse_document, parse_entity
from modeling.records import Document, Entity


def entities(data: bytes) -> Iterator[tuple[int, Entity]]:
    for number, line in _lines(data):
        with at_line(number):
            yield number, parse_entity(_object(line))


def documents(data: bytes, rules: Rules) -> Iterator[tuple[int, Document]]:
    for number, line in _lines(data):
        with at_line(number):
            yield number, parse_document(_object(line), rules)


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    # Not splitlines(), which also breaks at U+2028 and others that JSON strings may hold unescaped.
    lines = decode(data).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff").rstrip()  # Concatenated files keep their byte-order marks.
        if line:
            yield number, line


def _object(line: str) -> dict[str, Any]:
    if line.lstrip().startswith("["):
        raise InputError(
            "this is a JSON array, but JSON Lines has one object a line: `jq -c '.[]'` converts it"
        )
    if line.lstrip() == "{":
        raise InputError("this JSON object spans several lines, but must be on one: `jq -c .` converts it")
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise InputError(f"invalid JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}") from None
    except RecursionError:
        raise InputError(f"the JSON is nested more than {MAX_NESTING} levels deep") from None
    except ValueError:
        raise InputError("a number has too many digits") from None
    if not isinstance(record, dict):
        raise InputError(f"expected a JSON object, {{…}}, not {shown(record)}")
    return record
