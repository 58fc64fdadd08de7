"""Bytes to text, for every format that is text."""

from bs4.dammit import UnicodeDammit


def decode(data: bytes) -> str:
    # A fixed order, not a statistical guess: valid UTF-8 taken for anything else would shift offsets.
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
