import pytest

from modeling.features.embeddings import Embeddings
from modeling.records import labels_of, spans_of
from modeling.refined.fine_tuning import FineTuning
from modeling.refined.presets import Preset
from modeling.settings import Settings
from tests.modeling.sample import corpus_of
from tests.refined.sample import POOL, TAUGHT, tiny_encoder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_embeddings(tiny, embedding_cache):
    return Embeddings(tiny, "cpu", embedding_cache)


@pytest.fixture(scope="session")
def corpus(tiny_embeddings):
    return corpus_of(TAUGHT + POOL, tiny_embeddings)


@pytest.fixture(scope="session")
def start(corpus, tiny):
    """Starts a short fine-tuning with dropout, a warm-up and a fold."""

    def start(debias="cft", folder=None, labels=None, seed=0, device="cpu", **changes):
        settings = Settings(model="combined", encoder=tiny, debias=debias, seed=seed, device=device)
        preset = Preset(tiny, **{"dropout": 0.1, "batch": 8, "learning_rate": 1e-3} | changes)
        return FineTuning(corpus, labels or labels_of(TAUGHT), settings, spans_of(POOL), folder, preset)

    return start


@pytest.fixture(scope="session")
def finished(start):
    run = start()
    run.finish()
    return run


@pytest.fixture(scope="session")
def linker(finished):
    return finished.linker()
