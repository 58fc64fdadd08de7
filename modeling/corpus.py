"""A project's documents without their labels, and the examples computed from them so far."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from modeling.candidates.prior import prior_choices
from modeling.features.embeddings import Embeddings
from modeling.features.examples import Examples
from modeling.features.featurizer import Featurizer
from modeling.kb import KnowledgeBase
from modeling.progress import Progress, silent
from modeling.records import Candidate, Document, Span, spans_of

MENTIONS_PER_BATCH = 2000


class Corpus:
    """Labels are dropped on the way in, so training and selection know only those they are handed.

    A document's examples are computed when one of its mentions is first asked for, and kept.
    With no embeddings the corpus is cold: it has lexical candidates and features only.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        documents: Iterable[Document],
        embeddings: Embeddings | None,
        *,
        retrieve: bool = False,
        featurizer: Featurizer | None = None,
    ) -> None:
        self.kb = kb
        self.featurizer = featurizer or Featurizer(kb, embeddings, retrieve=retrieve)
        self._documents: dict[str, Document] = {}
        self._candidates: dict[Span, tuple[Candidate, ...] | None] = {}
        self._rows: dict[Span, int] = {}
        self._examples: list[Examples] = []
        self._prior_choices: dict[Span, str | None] = {}
        self.revise(documents)

    @property
    def cold(self) -> bool:
        return self.featurizer.embeddings is None

    def revise(self, documents: Iterable[Document]) -> None:
        """Add these documents, each in place of any with its id. Only their own examples are forgotten."""
        for document in documents:
            if earlier := self._documents.pop(document.id, None):
                for span in earlier.spans:
                    for known in self._candidates, self._rows, self._prior_choices:
                        known.pop(span, None)
            if mentions := document.mentions:
                unlabelled = tuple(replace(mention, label=None) for mention in mentions)
                self._documents[document.id] = replace(document, mentions=unlabelled)
                self._candidates |= zip(document.spans, (m.candidates for m in mentions), strict=True)

    def surface(self, span: Span) -> str:
        return self._documents[span.document].text[span.start : span.end]

    def prepare(self, spans: Sequence[Span], progress: Progress = silent) -> None:
        """Compute the examples of the documents that hold these spans, unless that has been done."""
        missing = dict.fromkeys(span.document for span in spans if span not in self._rows)
        documents = [self._documents[name] for name in missing]
        parts, done = [], 0
        if documents:
            self.featurizer.encode(documents, progress)
        for batch in batches(documents):
            parts.append(self.featurizer.examples(batch))
            done += len(batch)
            progress("Reading mentions", done / len(documents))
        if parts:
            first = sum(map(len, self._examples))
            self._examples = [Examples.stack(self._examples + parts)]
            self._rows |= {span: row for row, span in enumerate(spans_of(documents), first)}

    def examples(self, spans: Sequence[Span]) -> Examples:
        """An example for each span, in order."""
        if not spans:
            return self.featurizer.no_examples
        self.prepare(spans)
        return self._examples[0][np.array([self._rows[span] for span in spans])]

    def prior_choices(self, spans: Sequence[Span]) -> list[str | None]:
        missing = [span for span in spans if span not in self._prior_choices]
        questions = [(self.surface(span), self._candidates[span]) for span in missing]
        choices = prior_choices(self.kb, self.featurizer.retriever, questions)
        self._prior_choices |= dict(zip(missing, choices, strict=True))
        return [self._prior_choices[span] for span in spans]


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Whole documents, in order, in groups that bound the memory that their examples need."""
    batch, mentions = [], 0
    for document in documents:
        batch.append(document)
        mentions += len(document.mentions or ())
        if mentions >= MENTIONS_PER_BATCH:
            yield batch
            batch, mentions = [], 0
    if batch:
        yield batch
