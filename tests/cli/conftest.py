from types import SimpleNamespace

import pytest

from modeling.formats import document_json, entity_json
from tests.cli.commands import run, write
from tests.modeling.sample import ENTITIES, LABELLED, document

UNLABELLED = [
    document("u1", "[Mercury] is hard to see at dusk from [Paris]."),
    document("u2", "The [physician] sold her [Jaguar] in the [US]."),
]
HELD_OUT = [
    document("t1", "They call it [Zorblat|paris], or [Zorblat].", role="test"),
    document("a1", "We flew to [Zorblat|paris] and [Zurich].", role="audit"),
]


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """`pool` holds the pool documents alone, and `documents` holds test and audit ones as well."""
    folder = tmp_path_factory.mktemp("files")
    return SimpleNamespace(
        kb=write(folder / "kb.jsonl", map(entity_json, ENTITIES)),
        pool=write(folder / "pool.jsonl", map(document_json, LABELLED + UNLABELLED)),
        documents=write(folder / "documents.jsonl", map(document_json, LABELLED + UNLABELLED + HELD_OUT)),
        unlabelled=write(folder / "unlabelled.jsonl", map(document_json, UNLABELLED)),
    )


@pytest.fixture(scope="session")
def bundle(files, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained") / "linker.zip"
    run("train", "--kb", files.kb, "--documents", files.documents, "--out", path)
    return path
