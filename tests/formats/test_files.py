import gzip

import pytest

from modeling.errors import InputError
from modeling.formats import (
    FaultyFileError,
    ReadOptions,
    load_documents,
    load_kb,
    opening,
    read_documents,
    read_kb,
)
from modeling.formats.limits import MAX_FAULTS, MAX_FILE_BYTES, MAX_LINES
from modeling.records import Document
from tests.formats.samples import pdf, word, workbook, zipped

RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="http://www.w3.org/2004/02/skos/core#">'
CONCEPT = RDF + '<s:Concept r:about="P:1"><s:prefLabel>&e9;</s:prefLabel></s:Concept></r:RDF>'


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_kb, "kb.docx", "PK", r"\.docx files are not supported as a knowledge base.*\.jsonl.*\.csv"),
        (read_kb, "kb.csv", "id,name\n1,東京、".encode("shift-jis"), "save it as UTF-8"),
        (read_kb, "kb.xls", "x", "save it as XLSX"),
        (read_kb, "kb.csv.gz", gzip.compress(b"id,name\n1,x")[:-9], "not a whole gzip archive"),
        (read_kb, "kb.zip", zipped({"kb.csv": "id,name\n1,x"})[:-9], "not a whole zip archive"),
        (read_kb, "kb.zip", zipped({"a.png": "x"}), 'none of its files is in a supported format: "a.png"'),
        (
            read_kb,
            "kb.zip",
            zipped({"a.csv": "id,name\n1,x", "b.csv": "id,name\n1,y"}),
            "b.csv, line 2.*a.csv",
        ),
        (read_documents, "scan.pdf", pdf("", ""), "no text layer, so it is probably a scan"),
        (read_documents, "locked.pdf", pdf("a", password="x"), "has a password"),
        (read_documents, "d.ann", "T1\tPlace 0 2\tOz", 'its text, "d.txt", is missing'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(saved, read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(name, content))


def test_a_missing_file_and_an_empty_folder_are_named_as_such(tmp_path):
    with pytest.raises(InputError, match=r"kb\.csv: the file does not exist"):
        read_kb(tmp_path / "kb.csv")
    with pytest.raises(InputError, match="holds no entities"):
        read_kb(tmp_path)


def test_a_folder_and_its_zip_give_the_same_documents(saved, tmp_path):
    files = {
        "a.txt": b"a\r\nb",
        "b.pdf": pdf("one", "", "two"),
        "c.docx": word("c", "cell"),
        "e.txt": b"",
        "f.png": b"x",
    }
    for name, content in files.items():
        saved(name, content)
    folder = load_documents(tmp_path)
    assert folder.records == [
        Document("a.txt", "a\r\nb"),
        Document("b.pdf", "one\n\ntwo"),
        Document("c.docx", "c\ncell"),
    ]
    assert folder.notes == (
        'Files that were passed over (1): "f.png".',
        "PDF pages with no text, which may be scans: 1.",
        "Empty files, left out: 1.",
    )
    assert (
        load_documents(saved("all.zip", zipped({f"all/{name}": data for name, data in files.items()})))
        == folder
    )


def test_every_fault_is_listed_and_can_be_skipped(saved):
    path = saved("kb.csv", "id,name\n1,\n2,Rome\n,Oslo\n")
    with pytest.raises(FaultyFileError, match=r"line 2: .*the first of 2 faults") as error:
        read_kb(path)
    reading = load_kb(path, options=ReadOptions(skip_faults=True))
    assert [entity.name for entity in reading.records] == ["Rome"]
    assert [fault.place for fault in reading.faults] == [2, 4]
    assert reading.faults == error.value.faults


def test_a_file_that_breaks_off_is_refused_even_when_skipping(saved):
    with pytest.raises(InputError, match="line 3: invalid JSON"):
        read_kb(saved("kb.json", '[\n{"id": 1, "name": "a"},\n{"id'), options=ReadOptions(skip_faults=True))


def test_reading_stops_after_a_thousand_faults(saved):
    with pytest.raises(FaultyFileError, match="1,000 or more faults") as error:
        read_kb(saved("kb.jsonl", "oops\n" * 5000))
    assert len(error.value.faults) == MAX_FAULTS


def test_a_file_past_the_limit_is_refused(saved):
    path = saved("kb.jsonl", "")
    with path.open("wb") as stream:
        stream.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit, 256 MB"):
        read_kb(path)


@pytest.mark.parametrize(
    "bomb",
    [
        gzip.compress(b"a" * 9000),
        zipped({"a.txt": "a" * 9000}),
        zipped({f"{n}.txt.gz": gzip.compress(b"a" * 900) for n in range(9)}),
        zipped({"[Content_Types].xml": "", "word/document.xml": "a" * 9000}),
    ],
    ids=["gzip", "zip", "gzips in a zip", "docx"],
)
def test_the_limit_holds_for_what_an_archive_unpacks_to(saved, monkeypatch, bomb):
    monkeypatch.setattr(opening, "MAX_FILE_BYTES", 5000)
    with pytest.raises(InputError, match="larger than the limit"):
        read_documents(saved("bomb", bomb))


def test_the_limit_holds_for_what_a_pdfs_pages_unpack_to(saved, monkeypatch):
    monkeypatch.setattr("modeling.formats.readers.pdf.MAX_PDF_CONTENT_BYTES", 1000)
    with pytest.raises(InputError, match="pages unpack to more than the limit"):
        read_documents(saved("d.pdf", pdf("a" * 600, "a" * 600)))


@pytest.mark.parametrize(("filler", "what"), [(b"\n", "lines"), (b",,", "cells")])
def test_a_table_of_nothing_but_separators_is_refused(saved, filler, what):
    with pytest.raises(InputError, match=f"more {what} than the limit"):
        read_kb(saved("kb.csv", b"id,name\n" + filler * MAX_LINES))


def test_a_small_workbook_that_would_fill_the_memory_is_refused(saved):
    with pytest.raises(InputError, match="stray cell"):
        read_kb(saved("kb.xlsx", workbook(lambda sheet: sheet.write("XFD1048576", "x"), a=[["id", "name"]])))
    use = '<c r="A1" t="s"><v>0</v></c>'
    parts = {"[Content_Types].xml": "", "xl/sharedStrings.xml": "<si>" + "a" * 10**6, "xl/s.xml": use * 1000}
    with pytest.raises(InputError, match="more text than the limit"):
        read_kb(saved("kb.xlsx", zipped(parts)))


def test_xml_entities_may_abbreviate_but_not_multiply(saved):
    [entity] = read_kb(saved("kb.rdf", f'<!DOCTYPE r [<!ENTITY e9 "Oz">]>{CONCEPT}'))
    assert entity.name == "Oz"
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="entities expand past the limit"):
        read_kb(saved("kb.rdf", f'<!DOCTYPE r [<!ENTITY e0 "laugh">{nested}]>{CONCEPT}'))


def test_xml_cannot_pull_in_another_file(saved):
    other = saved("other.txt", "Oz").as_uri()
    with pytest.raises(InputError, match="invalid XML"):
        read_kb(saved("kb.rdf", f'<!DOCTYPE r [<!ENTITY e9 SYSTEM "{other}">]>{CONCEPT}'))
