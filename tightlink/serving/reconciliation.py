"""Answering the query batches of the W3C Reconciliation API 0.2."""

from typing import Any, Literal

import regex
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from modeling.formats.limits import MAX_MENTION_LENGTH
from modeling.records import Entity
from modeling.text import WORD
from tightlink.api import Link, Linker
from tightlink.serving.linking import check_size

DEFAULT_LIMIT = 10
# A match is accepted unseen, and a card's threshold was measured on passages, so it may only raise this.
MATCH_CONFIDENCE = 0.9


class Reference(BaseModel):
    """A cell that has itself been reconciled."""

    id: str
    name: str | None = None


Value = str | bool | int | float | Reference | None


class Property(BaseModel):
    pid: str
    v: Value | list[Value]


class Query(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    query: str | None = None
    type: str | list[str] | None = None
    type_strict: Literal["any", "should", "all"] | None = None
    limit: float | None = Field(None, ge=0, allow_inf_nan=False)
    properties: list[Property] = []

    @property
    def context(self) -> str:
        """Every property counts as context, whatever the user has called it."""
        values = (value for p in self.properties for value in (p.v if isinstance(p.v, list) else [p.v]))
        return ". ".join(v.name or v.id if isinstance(v, Reference) else str(v) for v in values if v)

    def admits(self, entity: Entity) -> bool:
        wanted = set(self.type if isinstance(self.type, list) else [self.type]) - {"", None}
        held = wanted.intersection(entity.types)
        return held == wanted or (bool(held) and self.type_strict != "all")


_BATCH = TypeAdapter(dict[str, Query])


def reconcile(linker: Linker, batch: str) -> dict[str, Any]:
    queries = _BATCH.validate_json(batch)
    check_size(len(queries), sum(len(q.query or "") + len(q.context) for q in queries.values()))
    linked = linker.link_many(map(passage, queries.values()))
    return {
        key: {"result": _results(linker, query, links[0]) if links else []}
        for (key, query), links in zip(queries.items(), linked, strict=True)
    }


def passage(query: Query) -> tuple[str, list[tuple[int, int]]]:
    """The text to link, and the query's place in it: within its context if it is there, else ahead of it.

    A cell that cannot be a mention gets no span, so that it does not fail the rest of its batch.
    """
    string, context = (query.query or "").strip(), query.context
    if not 0 < len(string) <= MAX_MENTION_LENGTH:
        return "", []
    inside_words = {i for word in WORD.finditer(context) for i in range(word.start() + 1, word.end())}
    for flags in regex.UNICODE, regex.IGNORECASE:
        for found in regex.finditer(regex.escape(string), context, flags):
            if inside_words.isdisjoint(found.span()):
                return context, [found.span()]
    return f"{string}: {context}" if context else string, [(0, len(string))]


def described(entity: Entity, types_key: str) -> dict[str, Any]:
    types = [{"id": name, "name": name} for name in entity.types]
    return {"id": entity.id, "name": entity.name, "description": entity.description, types_key: types}


def _results(linker: Linker, query: Query, link: Link) -> list[dict[str, Any]]:
    """A score is the percentage chance of the candidate, given that those of other types are wrong."""
    admitted = [c for c in link.candidates if query.admits(linker.entities[c.id])]
    ruled_out = sum(c.probability for c in link.candidates if c not in admitted)
    threshold = max(MATCH_CONFIDENCE, linker.card.threshold or 0)
    results = []
    for candidate in admitted[: int(query.limit or 0) or DEFAULT_LIMIT]:
        # The floor keeps rounding error from making a certainty of what the model thought impossible.
        chance = min(1.0, candidate.probability / max(1 - ruled_out, 0.01))
        match = link.entity is not None and chance >= threshold
        scored = {"score": round(100 * chance, 2), "match": match}
        results.append(described(linker.entities[candidate.id], "type") | scored)
    return results
