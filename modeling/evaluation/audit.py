"""The audit sample: mentions that are set aside from training and drawn uniformly to score the linker."""

import math
from collections.abc import Sequence

from modeling.hashing import stable_rank
from modeling.records import Document, Span, labels_of, spans_of

RESERVE_SIZE = 1000
# With fewer documents, those set aside would be too few to stand for the rest, so passages are.
FEW_DOCUMENTS = 100
PASSAGE_CHARACTERS = 1000
# Audit mentions come this many times as often as their share, until the share is used up.
FRONT_LOADING = 2


def passage_of(span: Span) -> str:
    """Its cluster's name, where documents are too few to be the clusters. Projects store these names."""
    return f"{span.document}#{span.start // PASSAGE_CHARACTERS}"


def plan_audit(documents: Sequence[Document], *, seed: int, share: float = 0.2) -> dict[Span, str]:
    """The mentions to set aside, each with the name of its cluster: a document, or a passage of one.

    A cluster that holds a label stays in the pool, where the user meant that label to be.
    """
    labelled = labels_of(documents)
    untouched = [
        document for document in documents if document.mentions and labelled.keys().isdisjoint(document.spans)
    ]
    by_passage = len(untouched) < FEW_DOCUMENTS
    clusters = {span: passage_of(span) if by_passage else span.document for span in spans_of(documents)}
    free = set(clusters.values()) - {clusters[span] for span in labelled}
    ordered = sorted(free, key=lambda cluster: stable_rank(seed, "cluster", cluster))
    chosen = set(ordered[: min(math.ceil(share * len(ordered)), len(ordered) // 2)])
    return {span: cluster for span, cluster in clusters.items() if cluster in chosen}


def audit_rank(span: Span, seed: int) -> int:
    """The reserve is the `RESERVE_SIZE` set-aside mentions of lowest rank, asked in that order."""
    return stable_rank(seed, "audit", *span)


def audit_due(*, budget: int, share: float, handed_out: int, audits_handed_out: int) -> bool:
    """Whether the next assignment should be an audit mention. `handed_out` includes the audit ones."""
    quota = round(share * budget)
    rate = max(share, min(FRONT_LOADING * share, 0.5))
    return audits_handed_out < min(quota, int(rate * (handed_out + 1) + 0.5))
