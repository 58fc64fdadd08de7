"""The objects of a JSON file with their lines, whether it has one a line or an array of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from modeling.errors import InputError
from modeling.formats.faults import LineError, shown
from modeling.formats.limits import MAX_NESTING
from modeling.formats.source import Json, Source

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


def is_json(source: Source) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*"', source.head))


def is_foreign(source: Source, *patterns: str) -> bool:
    """Whether this is JSON that shows all the patterns, and has no mentions of ours."""
    return (
        is_json(source)
        and not re.search(r'"mentions"\s*:', source.text)
        and all(re.search(pattern, source.text) for pattern in patterns)
    )


def spans_lines(source: Source) -> bool:
    """Whether the file is an array, or its first line stops where no value can."""
    return bool(re.match(r"\[|[^\r\n]*[\[{,][ \t]*[\r\n]", source.head))


def objects_of(source: Source) -> Iterator[tuple[int, Json]]:
    for line, value in _whole(source.text) if spans_lines(source) else _by_line(source):
        if isinstance(value, dict):
            yield line, value
        else:
            source.fault(line, f"expected a JSON object, {{…}}, not {shown(value)}")


def _by_line(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines():
        if line := line.rstrip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                source.fault(number, _cause(error))
            else:
                yield number, value


def _whole(text: str) -> Iterator[tuple[int, Any]]:
    """The values one after another, and in place of an array its items."""
    line, counted = 1, 0

    def skip(position: int) -> int:
        nonlocal line, counted
        found = _SPACE.match(text, position)
        assert found
        line, counted = line + text.count("\n", counted, found.end()), found.end()
        return counted

    def value_at(position: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise LineError(getattr(error, "lineno", line), _cause(error)) from None

    position, inside = skip(0), False
    while position < len(text):
        if text[position] == "[]"[inside]:
            position, inside = skip(position + 1), not inside
            continue
        value, position = value_at(position)
        yield line, value
        position = skip(position)
        if inside and text.startswith(",", position):
            position = skip(position + 1)
    if inside:
        raise InputError('invalid JSON: the file ends before its array is closed with "]"')


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at")
        return f"invalid JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}"
    if isinstance(error, RecursionError):
        return f"the JSON is nested more than {MAX_NESTING} levels deep"
    return "a number has too many digits"
