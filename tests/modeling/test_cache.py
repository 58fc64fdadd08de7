from dataclasses import replace

import numpy as np
import pytest

from modeling.errors import InputError
from modeling.features import embeddings as embeddings_module
from modeling.features.cache import VectorCache
from modeling.features.embeddings import Embeddings
from modeling.features.encoder import Encoder
from modeling.kb import KnowledgeBase
from modeling.learning import train
from modeling.records import labels_of
from modeling.settings import Settings
from tests.modeling.sample import ENTITIES, LABELLED, corpus_of

ENTITIES, DOCUMENTS = ENTITIES[:4], LABELLED[:1]
KB = KnowledgeBase(ENTITIES)


class Recorder:
    """The real encoder, with a list of what it was given."""

    def __init__(self, encoder):
        self._encoder, self.seen = encoder, []

    def texts(self, texts):
        self.seen += texts
        return self._encoder.texts(texts)

    def documents(self, documents):
        self.seen += [document.id for document in documents]
        return self._encoder.documents(documents)


@pytest.fixture
def reopen(embeddings, tmp_path):
    """Opens one cache again and again, as separate processes would."""

    def reopen(name=embeddings.encoder_name, **options):
        opened = Embeddings(name, "cpu", tmp_path / "cache", **options)
        opened.encoder = Recorder(embeddings.encoder)
        return opened

    return reopen


def test_after_warming_training_runs_no_encoder(reopen):
    first, second = reopen(), reopen()
    first.warm(KB, DOCUMENTS)
    train(corpus_of(DOCUMENTS, second, ENTITIES), labels_of(DOCUMENTS), Settings())
    assert first.encoder.seen
    assert second.encoder.seen == []


def test_a_cache_changes_no_vector(reopen):
    uncached, stored, read = (
        opened.documents(DOCUMENTS)[0] for opened in (reopen(cached=False), reopen(), reopen())
    )
    np.testing.assert_array_equal(stored, uncached)
    np.testing.assert_array_equal(read, uncached)


def test_interrupted_work_resumes_and_nothing_is_encoded_twice(reopen, monkeypatch):
    monkeypatch.setattr(embeddings_module, "BATCH_CHARACTERS", 40)
    killed, last = reopen(), reopen()

    def interrupt(step, share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        killed.warm(KB, DOCUMENTS, progress=interrupt)
    last.warm(KB, DOCUMENTS)

    seen = [opened.encoder.seen for opened in (killed, last)]
    assert all(seen)
    assert sum(map(len, seen)) == len(last.items(KB, DOCUMENTS))


def test_forgetting_one_project_keeps_what_another_shares(reopen, tmp_path):
    first, second, again = reopen(owner=b"first"), reopen(owner=b"second"), reopen()
    first.warm(KB, DOCUMENTS)
    second.warm(KB, [])
    cache = VectorCache(tmp_path / "cache")
    cache.forget(b"first")
    assert cache.owners() == {b"second"}
    again.warm(KB, DOCUMENTS)
    assert sorted(again.encoder.seen) == ["Mercury", "d1"]


def test_a_document_is_known_by_its_text_and_mentions_not_its_id(reopen):
    (original,) = DOCUMENTS
    moved = replace(original, id="moved", mentions=(replace(original.mentions[0], start=0),))
    opened = reopen()
    for document in original, replace(original, id="renamed"), moved:
        opened.documents([document])
    assert opened.encoder.seen == ["d1", "moved"]


def test_an_encoder_folder_is_known_by_its_contents(reopen, tmp_path):
    encoded = []
    for content in "first", "first", "retrained":
        (tmp_path / "model.safetensors").write_text(content)
        opened = reopen(str(tmp_path))
        opened.texts(["Paris"])
        encoded.append(bool(opened.encoder.seen))
    assert encoded == [True, False, True]


def flip_a_bit(content, value):
    assert value in content
    return content.replace(value, bytes([value[0] ^ 1]) + value[1:])


@pytest.mark.parametrize(
    "damage", [lambda *_: b"not a database" * 100, lambda content, _: content[:5000], flip_a_bit]
)
def test_what_is_damaged_in_the_cache_is_computed_again_once(reopen, tmp_path, damage):
    first, second, third = reopen(), reopen(), reopen()
    values = first.values(["Paris"])
    (database,) = (tmp_path / "cache").iterdir()
    database.write_bytes(damage(database.read_bytes(), *values.values()))
    assert second.values(["Paris"]) == third.values(["Paris"]) == values
    assert (second.encoder.seen, third.encoder.seen) == (["Paris"], [])


def test_a_cache_that_cannot_be_opened_says_what_to_do(reopen, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(InputError, match="TIGHTLINK_CACHE_DIR"):
        reopen().texts(["Paris"])


@pytest.mark.parametrize("folder", ["missing", "."])
def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path, folder):
    with pytest.raises(InputError, match="could not be downloaded or opened") as raised:
        Embeddings(str(tmp_path / folder), "cpu", tmp_path / "cache").warm(KB, DOCUMENTS)
    assert tmp_path.name in str(raised.value)
    assert "\n" not in str(raised.value)
    assert ("no such folder" in str(raised.value)) == (folder == "missing")


def test_a_device_that_does_not_exist_is_named(embeddings):
    with pytest.raises(InputError, match="The device 'abacus' is not available"):
        Encoder(embeddings.encoder_name, "abacus")
