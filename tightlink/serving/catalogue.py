"""What a reconciliation client can learn about the service: its manifest, and suggestions as a user types."""

import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from annotator.kb.search import build_index, search_index
from modeling.text import fold
from tightlink.api import Linker
from tightlink.serving.reconciliation import described

PAGE = 10
DEEPEST = 1_000
CONTEXT = {"id": "context", "name": "context", "description": "Text around or about the name to be linked"}


class Catalogue:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        counts = Counter(name for entity in linker.entities.values() for name in entity.types)
        self._types = [(fold(name), {"id": name, "name": name}) for name, _ in counts.most_common()]
        self._index = tempfile.TemporaryDirectory(prefix="tightlink-", ignore_cleanup_errors=True)
        build_index(Path(self._index.name), linker.entities.values())

    def manifest(self, url: str) -> dict[str, Any]:
        """The two spaces are written into users' projects as names, so they hold no address or token."""
        page = f"{url}/entity?id={{{{id}}}}"
        return {
            "versions": ["0.2"],
            "name": self._linker.card.name,
            "identifierSpace": "urn:tightlink:entity",
            "schemaSpace": "urn:tightlink:schema",
            "defaultTypes": [entry for _, entry in self._types[:PAGE]],
            "view": {"url": page},
            "preview": {"url": page, "width": 400, "height": 140},
            "suggest": {
                kind: {"service_url": url, "service_path": f"/suggest/{kind}"}
                for kind in ("entity", "type", "property")
            },
        }

    def suggest(self, kind: str, prefix: str, cursor: int) -> list[dict[str, Any]]:
        start = min(max(cursor, 0), DEEPEST)
        if kind == "entity":
            ids = search_index(Path(self._index.name), prefix, start + PAGE)[start:DEEPEST]
            return [described(self._linker.entities[found], "notable") for found in ids]
        # The one property is offered whatever is typed, or nobody would find it.
        typed = fold(prefix)
        entries = [CONTEXT] if kind == "property" else [e for folded, e in self._types if typed in folded]
        return entries[start : start + PAGE]
