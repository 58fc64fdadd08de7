"""A spoilt file gives records that can be stored, or a message."""

import json

import pytest

from modeling.formats import ReadOptions, document_json, entity_json, load_documents, load_kb, preview
from modeling.formats.registry import formats_for
from tests.formats.samples import KBS, LABELLED_DOCUMENTS, RAW_DOCUMENTS
from tests.security.damage import damaged, damaged_value, rounds, storable

pytestmark = pytest.mark.slow

SAMPLES = {"kb": KBS, "documents": RAW_DOCUMENTS | LABELLED_DOCUMENTS}
OPTIONS = {"columns": {"id": 1, "name": [2], "text": "text"}, "header": 1, "sheet": "", "language": "en"}


def read_kb(path, options):
    reading = load_kb(path, options=options)
    for entity in reading.records:
        assert storable("".join([entity.id, entity.name, entity.description, *entity.aliases, *entity.types]))
        json.dumps(entity_json(entity), allow_nan=False, ensure_ascii=False).encode()
    return reading


def read_documents(path, options):
    reading = load_documents(path, known={"P:1", "P:2"}, options=options)
    for document in reading.records:
        assert storable(document.id + document.text)
        assert all(0 <= m.start < m.end <= len(document.text) for m in document.mentions or ())
        json.dumps(document_json(document), allow_nan=False, ensure_ascii=False).encode()
    return reading


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in SAMPLES for name in formats_for(kind)])
def test_a_reader_gives_sound_records_or_a_message(tmp_path, random, faults, kind, name):
    file, content = SAMPLES[kind][name]
    path, whole = tmp_path / file, content.encode() if isinstance(content, str) else content
    for _ in rounds(100 if name == "docx" else 300):
        path.write_bytes(data := damaged(whole, random, file))
        given = {flag: random.random() < 0.3 for flag in ("skip_faults", "match_ids", "individuals")}
        given |= {"format": random.choice(["", name]), "unknown_ids": random.choice(["refuse", "nil"])}
        if random.random() < 0.2:
            option = random.choice(list(OPTIONS))
            given[option] = damaged_value(OPTIONS[option], random)
        with faults.noted((given, data)):
            reading = (read_kb if kind == "kb" else read_documents)(path, ReadOptions.from_json(given))
            assert storable("".join([*reading.notes, *map(str, reading.faults), *reading.merged]))
        with faults.noted((given, data)):
            preview(path, kind, options=ReadOptions.from_json(given))
    assert not faults, str(faults)
