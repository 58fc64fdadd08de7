"""Comparing strategies and models on a pool whose every mention is labelled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from modeling.corpus import Corpus
from modeling.errors import InputError
from modeling.evaluation.audit import plan_audit
from modeling.evaluation.intervals import Estimate
from modeling.evaluation.metrics import Outcome, accuracy
from modeling.hashing import stable_rank
from modeling.records import Document, Label, Labels, Span, spans_of
from modeling.settings import Settings
from modeling.simulation import linkers

POOL_MENTIONS, SCORED_MENTIONS = 8000, 1500
STEPS = (0, 10, 20, 30, 50, 75, 100, 150, 200, 300, 400, 500, 750, 1000, 1250, 1500, 1750)


@dataclass(frozen=True)
class Trial:
    """The labels that strategies may ask for, and the mentions that score them, each with its cluster."""

    pool: dict[Span, Label]
    scored: list[tuple[Span, str, Label]]

    def curve(self, corpus: Corpus, budget: int, settings: Settings) -> Iterator[tuple[int, Estimate]]:
        """Overall accuracy against labels, a point at a time."""
        spans = [span for span, _, _ in self.scored]
        for labels, linker in linkers(corpus, self.pool, self.budgets(budget), settings):
            predicted = zip(self.scored, linker.predict(corpus, spans), strict=True)
            yield (
                labels,
                accuracy((Outcome.of(cluster, label, p) for (_, cluster, label), p in predicted), "overall"),
            )

    def budgets(self, budget: int) -> list[int]:
        last = min(budget, len(self.pool))
        return [step for step in STEPS if step < last] + [last]


def split_pool(documents: Sequence[Document], labels: Labels, seed: int) -> Trial:
    """Both sides come from the pool, because a test set that helped to choose a model would flatter it."""
    unlabelled = [
        replace(document, mentions=tuple(replace(m, label=None) for m in document.mentions or ()))
        for document in documents
    ]
    aside = plan_audit(unlabelled, seed=seed, share=0.25)
    scored = [span for span in aside if span in labels and not labels[span].rejected]
    scored = sorted(scored, key=lambda span: (stable_rank(seed, aside[span]), span))[:SCORED_MENTIONS]
    if not scored:
        raise InputError("The pool is too small to set some of it aside for scoring. Add more documents.")
    ranks = {document.id: stable_rank(seed, document.id) for document in documents}
    askable = [span for span in spans_of(documents) if span in labels and span not in aside]
    pool = sorted(askable, key=lambda span: (ranks[span.document], span))[:POOL_MENTIONS]
    return Trial(
        {span: labels[span] for span in pool}, [(span, aside[span], labels[span]) for span in scored]
    )
