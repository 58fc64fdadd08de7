"""The contract that each registered format keeps."""

import gzip
import random
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from modeling.errors import InputError
from modeling.formats import ReadOptions, load_documents, load_kb
from modeling.formats.registry import formats_for
from modeling.records import Entity, Label
from tests.formats.samples import KBS, LABELLED_DOCUMENTS, RAW_DOCUMENTS, TEXT, zipped

SAMPLES = {"kb": KBS, "documents": RAW_DOCUMENTS | LABELLED_DOCUMENTS}
EVERY = pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in SAMPLES for name in formats_for(kind)]
)
ENTITIES = [Entity("P:1", "city"), Entity("P:2", "Besançon", "On the Doubs.", ("Vesontio",), ("city",))]


def load(kind, path, **options):
    if kind == "kb":
        return load_kb(path, options=ReadOptions(**options))
    return load_documents(path, known={"P:1", "P:2"}, options=ReadOptions(**options))


def check(kind, name, reading):
    assert reading.format == formats_for(kind)[name].title
    if kind == "kb":
        assert reading.records == ENTITIES
        return
    [document] = reading.records
    assert document.text == TEXT
    if name in RAW_DOCUMENTS:
        assert document.mentions is None
    else:
        assert [(m.start, m.end, m.label) for m in document.mentions] == [(4, 12, Label(("P:2",)))]


@EVERY
def test_it_is_recognised_however_it_was_saved_or_packed(saved, kind, name):
    file, content = SAMPLES[kind][name]
    data = content.encode() if isinstance(content, str) else content
    forms = [(file, data), (file.upper(), data), ("upload", data), (f"{file}.gz", gzip.compress(data))]
    if name != "brat":
        forms += [
            ("all.zip", zipped({f"top/{file}": data, "top/README.md": "Hi", "__MACOSX/top/._x.txt": "\0"}))
        ]
    if isinstance(content, str):
        forms += [(file, content.replace("\n", "\r\n").encode(code)) for code in ("utf-8-sig", "utf-16")]
    for form in forms:
        check(kind, name, load(kind, saved(*form)))


@EVERY
def test_it_can_be_stated_for_a_file_of_any_name(saved, kind, name):
    check(kind, name, load(kind, saved("file.dat", SAMPLES[kind][name][1]), format=name))


@EVERY
@pytest.mark.parametrize("content", ["", "\ufeff", " \r\n\n"])
def test_an_empty_file_is_refused(saved, kind, name, content):
    with pytest.raises(InputError, match="file: the file is empty"):
        load(kind, saved("file", content), format=name)


@EVERY
def test_a_binary_file_is_refused(saved, kind, name):
    with pytest.raises(InputError, match="file"):
        load(kind, saved("file", bytes(range(256)) * 4), format=name)


@EVERY
def test_damage_gives_a_message_or_records_but_never_a_crash(saved, kind, name):
    file, content = SAMPLES[kind][name]
    data = content.encode() if isinstance(content, str) else content
    words = list(re.finditer(rb'"[^"]*"|\w+|.', data[:4000], re.DOTALL))
    junk = [
        b"",
        b"null",
        b"[]",
        b"{}",
        b"[[]]",
        b"-7",
        b"9" * 30,
        b"true",
        b'"x"',
        b"\t",
        b"\n",
        b"\0",
        b'"\\ud800"',
    ]
    choose = random.Random(0).choice
    for _ in range(15 if name == "docx" else 80):
        word = choose(words)
        for damaged in (data[: word.start()] + choose(junk) + data[word.end() :], data[: word.start()]):
            with suppress(InputError):
                assert load(kind, saved(file, damaged), format=name).records


@pytest.mark.parametrize(
    ("name", "where"),
    {
        "pubtator": "line 3",
        "bioc-xml": "line 4",
        "bioc-json": 'document "d", annotation',
        "nif": "line 9",
        "aida": "line 3",
        "webanno": "line 6",
        "prodigy": "line 1",
        "label-studio": "line 1",
    }.items(),
)
def test_offsets_that_do_not_give_the_stated_text_are_reported_by_line(saved, name, where):
    file, content = LABELLED_DOCUMENTS[name]
    with pytest.raises(InputError, match=f'{where}.*the offsets .* cover "Vesançon", not "Besançon"'):
        load("documents", saved(file, content.replace("Besan", "Vesan", 1)))


def test_importing_the_package_loads_no_parser():
    parsers = {"pyoxigraph", "pypdf", "docx", "python_calamine", "xlsxwriter"}
    code = f"import sys, modeling.formats; print(sorted({parsers} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
