"""The benchmark corpora: a folder each, with entities.jsonl, train.jsonl and a test split."""

from dataclasses import dataclass
from pathlib import Path

from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents, read_kb
from modeling.hashing import stable_rank
from modeling.kb import KnowledgeBase
from modeling.records import Document, Label, Span, labels_of
from modeling.settings import ENGLISH_ENCODER

SIX = ("aida", "toponyms", "annoctr", "bacteria_biotope", "bible_people", "wiki8")
TUNING_POOL, TUNING_HELD_OUT = 5000, 2500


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


def for_tuning(data: Path, name: str, encoder: str = ENGLISH_ENCODER) -> Task:
    """Both sides are cut from train, so that no choice is ever made on a test split."""
    kb = KnowledgeBase(read_kb(data / name / "entities.jsonl"))
    documents = sorted(read_documents(data / name / "train.jsonl"), key=lambda d: stable_rank(0, "cut", d.id))
    cut = len(documents) // 3
    return _task(kb, first(documents[cut:], TUNING_POOL), first(documents[:cut], TUNING_HELD_OUT), encoder)


def first(documents: list[Document], mentions: int) -> list[Document]:
    """The leading documents that hold about this many mentions."""
    for number, document in enumerate(documents):
        mentions -= len(document.spans)
        if mentions <= 0:
            return documents[: number + 1]
    return documents


def _task(kb: KnowledgeBase, pool: list[Document], held_out: list[Document], encoder: str) -> Task:
    return Task(Corpus(kb, pool + held_out, Embeddings(encoder)), labels_of(pool), labels_of(held_out))
