"""POST /link: what `Linker.link` does, as JSON."""

from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, ConfigDict, StrictInt, TypeAdapter
from werkzeug.exceptions import RequestEntityTooLarge

from modeling.errors import InputError
from modeling.formats.limits import MAX_MENTION_LENGTH
from tightlink.api import Linker
from tightlink.serving.limits import MAX_CHARACTERS, MAX_SPANS, MAX_TEXTS


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    spans: list[tuple[StrictInt, StrictInt]] | None = None


_TEXTS = TypeAdapter(list[Text])


def link(linker: Linker, body: bytes) -> dict[str, Any] | list[dict[str, Any]]:
    """One text gives one answer, and a list gives a list."""
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    many = body.startswith(b"[")
    texts = _TEXTS.validate_json(body) if many else [Text.model_validate_json(body)]
    check_size(len(texts), sum(len(text.text) for text in texts))
    items = [(t.text, linker.find(t.text) if t.spans is None else t.spans) for t in texts]
    lengths = [end - start for _, spans in items for start, end in spans]
    if len(lengths) > MAX_SPANS:
        raise RequestEntityTooLarge(f"A request may hold {MAX_SPANS:,} mentions; send these in parts.")
    if max(lengths, default=0) > MAX_MENTION_LENGTH:
        raise InputError(f"A span may be at most {MAX_MENTION_LENGTH:,} characters long.")
    linked = linker.link_many(items) if many else [linker.link(*items[0])]
    answers = [{"links": [asdict(found) for found in links]} for links in linked]
    return answers if many else answers[0]


def check_size(texts: int, characters: int) -> None:
    if texts > MAX_TEXTS or characters > MAX_CHARACTERS:
        raise RequestEntityTooLarge(
            f"A request may hold {MAX_TEXTS:,} texts or queries and {MAX_CHARACTERS:,} characters in all; "
            "send these in parts."
        )
