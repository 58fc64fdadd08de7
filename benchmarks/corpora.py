"""The benchmark corpora: a folder each, with entities.jsonl, train.jsonl and a test split."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents, read_kb
from modeling.hashing import stable_rank
from modeling.kb import KnowledgeBase
from modeling.records import Document, Entity, Label, Span, labels_of
from modeling.settings import ENGLISH_ENCODER

SIX = ("aida", "toponyms", "annoctr", "bacteria_biotope", "bible_people", "wiki8")
TUNING_POOL, TUNING_HELD_OUT = 5000, 2500
LIKELY_PRIOR = 0.01


@dataclass(frozen=True)
class Task:
    """One corpus that holds both sides, and the labels of each."""

    corpus: Corpus
    pool: dict[Span, Label]
    held_out: dict[Span, Label]


def for_testing(data: Path, name: str, split: str = "", encoder: str = ENGLISH_ENCODER) -> Task:
    kb = KnowledgeBase(read_kb(data / name / "entities.jsonl"))
    split = split or ("testa" if name == "aida" else "test")
    return _task(kb, *(read_documents(data / name / f"{part}.jsonl") for part in ("train", split)), encoder)


def for_tuning(data: Path, name: str, encoder: str = ENGLISH_ENCODER, *, retrieved: bool = False) -> Task:
    """Both sides are cut from train, so that no choice is ever made on a test split."""
    entities = read_kb(data / name / "entities.jsonl")
    documents = sorted(read_documents(data / name / "train.jsonl"), key=lambda d: stable_rank(0, "cut", d.id))
    if retrieved:
        entities, documents = _candidates_as_aliases(entities, documents)
    kb, cut = KnowledgeBase(entities), len(documents) // 3
    return _task(kb, first(documents[cut:], TUNING_POOL), first(documents[:cut], TUNING_HELD_OUT), encoder)


def first(documents: list[Document], mentions: int) -> list[Document]:
    """The leading documents that hold about this many mentions."""
    for number, document in enumerate(documents):
        mentions -= len(document.spans)
        if mentions <= 0:
            return documents[: number + 1]
    return documents


def _candidates_as_aliases(
    entities: list[Entity], documents: list[Document]
) -> tuple[list[Entity], list[Document]]:
    """The corpus as a user without priors would have it: a string is an alias of each likely candidate."""
    aliases: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        for surface, mention in zip(document.surfaces, document.mentions, strict=True):
            for candidate in mention.candidates:
                if candidate.prior >= LIKELY_PRIOR:
                    aliases[candidate.id].add(surface)
    return (
        [replace(e, aliases=(*e.aliases, *sorted(aliases[e.id]))) for e in entities],
        [replace(d, mentions=tuple(replace(m, candidates=None) for m in d.mentions)) for d in documents],
    )


def _task(kb: KnowledgeBase, pool: list[Document], held_out: list[Document], encoder: str) -> Task:
    return Task(Corpus(kb, pool + held_out, Embeddings(encoder)), labels_of(pool), labels_of(held_out))
