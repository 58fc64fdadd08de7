import pytest

import tightlink
from modeling.bundle import save_bundle
from modeling.features.embeddings import Embeddings
from modeling.learning import train
from modeling.records import Entity, labels_of
from modeling.settings import Settings
from tests.modeling.sample import ENTITIES, LABELLED, corpus_of
from tightlink.serving.app import create_app


@pytest.fixture(scope="session")
def served_bundle(tmp_path_factory, embedding_cache):
    embeddings = Embeddings(Settings().encoder_name, "cpu", embedding_cache)
    awkward = Entity("http://example.org/a#b&c", "<b>Bold</b> & Sons", "<script>alert(1)</script>")
    linker = train(corpus_of(LABELLED, embeddings, [*ENTITIES, awkward]), labels_of(LABELLED), Settings())
    path = tmp_path_factory.mktemp("served") / "bundle"
    save_bundle(path, linker, embeddings, name="Sample", threshold=0.7)
    return path


@pytest.fixture(scope="session")
def served(served_bundle):
    return tightlink.load(served_bundle)


@pytest.fixture(scope="session")
def service(served):
    return create_app(served).test_client()
