import pytest

from modeling.corpus import Corpus
from modeling.features.embeddings import Embeddings
from modeling.formats import read_documents, read_kb
from modeling.kb import KnowledgeBase
from modeling.records import labels_of
from modeling.settings import Settings
from tests.modeling.sample import DEMO


@pytest.fixture(scope="session")
def embeddings(embedding_cache):
    return Embeddings(Settings().encoder_name, "cpu", embedding_cache)


@pytest.fixture(scope="session")
def demo_documents():
    return read_documents(DEMO / "test.jsonl")


@pytest.fixture(scope="session")
def demo_labels(demo_documents):
    return labels_of(demo_documents)


@pytest.fixture(scope="session")
def demo(demo_documents, embeddings):
    """The demo's labelled documents: about 120 mentions of 95 entities."""
    return Corpus(KnowledgeBase(read_kb(DEMO / "entities.jsonl")), demo_documents, embeddings)


@pytest.fixture(scope="session")
def cold_demo(demo, demo_documents):
    return Corpus(demo.kb, demo_documents, None)
