"""Checks of single values. `what` is how a message refers to the value."""

import re
import sys
from contextlib import suppress
from typing import Any

from modeling.errors import InputError
from modeling.formats.faults import shown
from modeling.formats.limits import MAX_ID_LENGTH, MAX_NAME_LENGTH, MAX_NESTING, MAX_TEXT_LENGTH

# PostgreSQL stores no NUL, and half a surrogate pair has no UTF-8 form.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def required(record: dict[str, Any], key: str) -> Any:
    if key not in record:
        keys = ", ".join(shown(other, 30) for other in list(record)[:8])
        raise InputError(f'"{key}" is missing' + (f" (the keys are {keys})" if keys else ""))
    return record[key]


def string(value: object, what: str, limit: int = MAX_TEXT_LENGTH) -> str:
    """Whole numbers pass too, because exporters write the id 42 and the name 747 without quotes."""
    if type(value) is float and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {shown(value)}")
    if len(value) > limit:
        raise InputError(f"{what} has {len(value):,} characters, and the limit is {limit:,}")
    if found := _UNSTORABLE.search(value):
        kind = "a NUL character" if found[0] == "\x00" else f"half of a surrogate pair, {shown(found[0])},"
        raise InputError(f"{what} holds {kind} at offset {found.start()}; replace it with a space")
    return value


def identifier(value: object, what: str) -> str:
    text = string(value, what, MAX_ID_LENGTH)
    if not text.strip():
        raise InputError(f"{what} is blank")
    return text


def names(value: object, what: str) -> tuple[str, ...]:
    """A list of short strings, without blanks and repeats."""
    if value is None or value == []:
        return ()
    each = f"each of {what}"
    items = (string(item, each, MAX_NAME_LENGTH).strip() for item in array(value, what))
    return tuple(dict.fromkeys(filter(None, items)))


def array(value: object, what: str) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, list):
        raise InputError(f"{what} must be a list, […], not {shown(value)}")
    return value


def mapping(value: object, what: str) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise InputError(f"{what} must be an object, {{…}}, not {shown(value)}")
    return value


def objects(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [mapping(item, f'each of "{key}"') for item in array(record.get(key), f'"{key}"')]


def optional(record: dict[str, Any], key: str) -> str:
    return "" if record.get(key) is None else string(record[key], f'"{key}"')


def flag(value: object, what: str) -> bool:
    if value is not None and not isinstance(value, bool):
        raise InputError(f"{what} must be true or false, not {shown(value)}")
    return bool(value)


def offset(value: object, what: str) -> int:
    value = _unquoted(value)
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int:
        raise InputError(f"{what} must be a whole number, not {shown(value)}")
    return value


def amount(value: Any, what: str, most: float = sys.float_info.max) -> float | None:
    if value is None:
        return None
    value = _unquoted(value)
    if type(value) not in (float, int) or not 0 <= value <= most:
        bounds = "of 0 or more" if most == sys.float_info.max else f"from 0 to {most:g}"
        raise InputError(f"{what} must be a finite number {bounds}, not {shown(value)}")
    return float(value)


def other_keys(record: dict[str, Any], understood: frozenset[str]) -> dict[str, Any]:
    """The keys that Tightlink only carries along, checked so that they can be stored and written back."""
    extra = {key: value for key, value in record.items() if key not in understood}
    for key, value in extra.items():
        _check_storable(value, shown(string(key, "a key")), MAX_NESTING)
    return extra


def _unquoted(value: object) -> Any:
    """The number in a cell or a JSON string. "1.200" is left alone: its point may mark thousands."""
    if isinstance(value, str) and not re.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*", value):
        with suppress(ValueError):
            return float(value)
    return value


def _check_storable(value: object, what: str, levels: int) -> None:
    if isinstance(value, str):
        string(value, what)
    elif isinstance(value, float) and not abs(value) <= sys.float_info.max:
        raise InputError(f"{what} holds {shown(value)}, which JSON does not allow; write null instead")
    elif isinstance(value, list | dict):
        if levels == 0:
            raise InputError(f"{what} is nested more than {MAX_NESTING} levels deep")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(item, what, levels - 1)
