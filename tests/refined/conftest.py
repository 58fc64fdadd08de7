import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertModel

from modeling.features.embeddings import Embeddings
from modeling.records import labels_of, spans_of
from modeling.refined.fine_tuning import FineTuning
from modeling.refined.presets import Preset
from modeling.settings import ENGLISH_ENCODER, Settings
from tests.modeling.sample import corpus_of
from tests.refined.sample import POOL, TAUGHT


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folder of an untrained encoder with the default one's tokenizer, which trains in a moment."""
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = AutoTokenizer.from_pretrained(ENGLISH_ENCODER)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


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
    run.advance()
    return run


@pytest.fixture(scope="session")
def linker(finished):
    return finished.linker()
