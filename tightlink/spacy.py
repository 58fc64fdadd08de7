"""A spaCy pipeline component that links `doc.ents`. It needs the extra `tightlink[spacy]`."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from modeling.errors import InputError
from tightlink.api import Link, Linker, load

# The id that spaCy's own entity linker gives a mention that it does not link.
NIL = "NIL"
DETECTED_LABEL = "ENTITY"

Span.set_extension("link_confidence", default=None, force=True)


class Component:
    """The bundle is opened on first use, because `spacy.load` builds a component before it restores it."""

    def __init__(self, bundle: Path, threshold: float, encoder: str, device: str) -> None:
        if not 0 <= threshold <= 1:
            raise InputError("The threshold is a confidence, between 0 and 1.")
        self._bundle = bundle.expanduser().resolve()
        self._threshold, self._encoder, self._device = threshold, encoder, device

    @cached_property
    def linker(self) -> Linker:
        return load(self._bundle, encoder=self._encoder, device=self._device)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 64) -> Iterator[Doc]:
        """Where nothing earlier in the pipeline has looked for entities, the bundle finds them."""
        for batch in minibatch(docs, batch_size):
            spans = [
                [(ent.start_char, ent.end_char) for ent in doc.ents]
                if doc.has_annotation("ENT_IOB")
                else None
                for doc in batch
            ]
            linked = self.linker.link_many(zip((doc.text for doc in batch), spans, strict=True))
            for doc, given, links in zip(batch, spans, linked, strict=True):
                if given is None:
                    links = _set_ents(doc, links)
                self._annotate(doc, links)
                yield doc

    def to_disk(self, path: str | Path, *, exclude: Collection[str] = ()) -> None:
        """The bundle is copied in, so that the saved pipeline stands alone."""
        target = Path(path).resolve()
        target.mkdir(parents=True, exist_ok=True)
        if self._bundle == target / "bundle":
            return
        with tempfile.TemporaryDirectory(dir=target) as scratch:
            copy = Path(scratch) / "new"
            (shutil.copytree if self._bundle.is_dir() else shutil.copyfile)(self._bundle, copy)
            if (target / "bundle").exists():
                (target / "bundle").rename(Path(scratch) / "replaced")
            copy.rename(target / "bundle")

    def from_disk(self, path: str | Path, *, exclude: Collection[str] = ()) -> Self:
        self._bundle = Path(path).resolve() / "bundle"
        vars(self).pop("linker", None)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Another process opens the bundle for itself."""
        return {name: value for name, value in vars(self).items() if name != "linker"}

    def _annotate(self, doc: Doc, links: list[Link]) -> None:
        for ent, link in zip(doc.ents, links, strict=True):
            linked = link.entity if link.confidence >= self._threshold else None
            for token in ent:
                token.ent_kb_id_ = linked or NIL
        for ent, link in zip(doc.ents, links, strict=True):
            ent._.link_confidence = link.confidence


@Language.factory(
    "tightlink",
    default_config={"threshold": 0.0, "encoder": "", "device": "auto"},
    assigns=["doc.ents", "token.ent_kb_id", "span._.link_confidence"],
)
def make_component(
    nlp: Language, name: str, bundle: str, threshold: float, encoder: str, device: str
) -> Component:
    return Component(Path(bundle), threshold, encoder, device)


def _set_ents(doc: Doc, links: list[Link]) -> list[Link]:
    """Returns the links that became entities. Each is widened to whole tokens, so two may collide."""
    spans = (doc.char_span(link.start, link.end, DETECTED_LABEL, alignment_mode="expand") for link in links)
    found = [(span, link) for span, link in zip(spans, links, strict=True) if span is not None]
    doc.set_ents(filter_spans(span for span, _ in found))
    by_tokens = {(span.start, span.end): link for span, link in reversed(found)}
    return [by_tokens[ent.start, ent.end] for ent in doc.ents]
