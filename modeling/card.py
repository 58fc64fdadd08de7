"""The model card: what someone who is handed a bundle should know before they trust it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from modeling.errors import InputError

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~#$]")


@dataclass(frozen=True, slots=True)
class Accuracy:
    """A share of `n` mentions, with its 95% interval. `scored_on` says which: "the test documents"."""

    accuracy: float
    low: float
    high: float
    n: int
    scored_on: str

    def __post_init__(self) -> None:
        if not (0 <= self.low <= self.accuracy <= self.high <= 1 and self.n > 0):
            raise InputError("An accuracy is a share of some mentions, and lies within its interval.")


@dataclass(frozen=True, slots=True)
class Card:
    """`labels` and `entities` are counts. `accuracy` and `threshold` are None if they were not measured."""

    name: str
    model: str
    labels: int
    entities: int
    encoder: str
    language: str
    accuracy: Accuracy | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError("A threshold is a confidence, between 0 and 1.")

    @classmethod
    def from_json(cls, manifest: Mapping[str, Any]) -> Self:
        facts = {field.name: manifest[field.name] for field in fields(cls)}
        facts["accuracy"] = facts["accuracy"] and Accuracy(**facts["accuracy"])
        return cls(**facts)


def markdown(card: Card, *, has_encoder: bool, detection: str) -> str:
    """The bundle's README.md. `detection` says in a phrase how mentions are found."""
    accuracy = threshold = "not measured"
    if scored := card.accuracy:
        accuracy = (
            f"{scored.accuracy:.1%} (95% interval {scored.low:.1%} to {scored.high:.1%}), "
            f"on {scored.n:,} mentions from {_plain(scored.scored_on)}"
        )
    if card.threshold is not None:
        threshold = f"{card.threshold:.3g}: have someone check the links with a lower confidence"
    encoder = "included, so no network is needed" if has_encoder else "not included, and loaded by this name"
    return f"""# {_plain(card.name)}

An entity linker made with Tightlink. It links mentions in text to a knowledge base of {card.entities:,}
entities, or answers that they are not in it.

| fact | value |
|---|---|
| Model | {card.model} |
| Labels used | {card.labels:,} |
| Accuracy | {accuracy} |
| Suggested threshold | {threshold} |
| Encoder | {_plain(card.encoder)} ({encoder}) |
| Language | {card.language} |
| Mentions in raw text are found by | {_plain(detection)} |

Accuracy counts mentions whose place in the text was given, so it leaves out mistakes in finding them, and it
holds only for text like that on which it was scored. To measure it on your own labelled documents, run
`tightlink evaluate BUNDLE documents.jsonl`.

## Before you share it

This bundle holds the whole knowledge base, and **words from the labelled passages**: each labelled mention,
the words around it, and embeddings of both. Share it only with those who may read them.

## How to use it

With Tightlink installed, and with this folder or its zip as `BUNDLE`:

    tightlink link BUNDLE documents.jsonl    # prints the documents with predictions
    tightlink serve-linker BUNDLE            # answers over HTTP, and to OpenRefine

```python
import tightlink

for link in tightlink.load("BUNDLE").link("Your text"):
    print(link.start, link.end, link.entity, link.confidence)
```

In spaCy, `nlp.add_pipe("tightlink", config={{"bundle": "BUNDLE"}})` sets `kb_id_` on `doc.ents`.
"""


def _plain(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
