"""Bytes to text, for every format that is text."""

import logging

from bs4.dammit import UnicodeDammit

from modeling.errors import InputError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of what `decode` reports.


def decode(data: bytes, *, strict: bool = True) -> str:
    # A fixed order, not a statistical guess: valid UTF-8 taken for anything else would shift offsets.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    expected = (decoded.original_encoding or "utf").startswith(("utf", "windows-1252"))
    if strict and (decoded.contains_replacement_characters or not expected):
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    return decoded.unicode_markup or ""
