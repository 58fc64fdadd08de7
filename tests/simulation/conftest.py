from dataclasses import replace
from types import SimpleNamespace

import pytest

from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents, read_kb
from modeling.kb import KnowledgeBase
from modeling.settings import Settings
from tests.modeling.sample import DEMO


@pytest.fixture(scope="session")
def halves(embedding_cache):
    """The demo's labelled documents, cut into a pool and a test set."""
    documents = read_documents(DEMO / "test.jsonl")
    return SimpleNamespace(
        kb=KnowledgeBase(read_kb(DEMO / "entities.jsonl")),
        pool=[replace(document, role="pool") for document in documents[::2]],
        test=documents[1::2],
        embeddings=Embeddings(Settings().encoder_name, "cpu", embedding_cache),
    )
