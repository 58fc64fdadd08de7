"""The readers: do published files give their known counts, and is reading linear in a file's size?

    python -m benchmarks DATA_DIR --only formats

The published files lie in DATA_DIR/../formats.
"""

import io
import json
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from xlsxwriter import Workbook

from benchmarks.results import kept, table
from modeling.formats import ReadOptions, load_documents, load_kb
from modeling.formats.readers.obo import OBSOLETE

REPEATED = "Repeated spans, each kept once"
LAYOUT = "Spans that mark a title or paragraph, left out"

# Counted by a separate parser. "spans" are all that a file lists, also those that make no mention.
EXPECTED: dict[str, dict[str, int]] = {
    "pubtator/CDR_sample.txt": {"documents": 50, "spans": 925, "linked": 923},
    "bioc_xml/BC5CDR-example.xml": {"documents": 1, "spans": 6},
    "bioc_json/BC5CDR-example.json": {"documents": 1, "spans": 6},
    "brat/tutorial": {"documents": 1, "spans": 7, "links": 1},
    "brat/bionlp": {"documents": 2, "spans": 38 + 23, "links": 37 + 23},
    "nif/kore50.ttl": {"documents": 1, "spans": 144, "faults": 58},
    "aida_conll/AIDA_example.tsv": {"documents": 1, "spans": 60, "linked": 60 - 6},
    "webanno_tsv/ner4archives_fr.tsv": {"documents": 1, "linked": 227},
    "webanno_tsv/lexix_sr.tsv": {"documents": 1, "linked": 6},
    "prodigy/emerson_annotated_text.jsonl": {"documents": 30, "spans": 30, "linked": 30},
    "doccano/admin.jsonl": {"documents": 100, "spans": 142, "linked": 0},
    "doccano/old_labeling.jsonl": {"documents": 2, "spans": 16, "linked": 0},
    "label_studio/export.json": {"documents": 5, "spans": 101, "linked": 0},
    "obo/cl_first300.obo": {"entities": 300 - 51, "obsolete": 51},
    "skos/yso-archaeology.ttl": {"entities": 130, "languages": 3},
    "skos/yso-archaeology.rdf": {"entities": 130, "languages": 3},
    "owl/wine-ontology.rdf": {"entities": 74},
    "owl/wildlife_ontology.ttl": {"entities": 31},
    "owl/penn.owl": {"entities": 55},
    "prodigy/entities.csv": {"entities": 3},
    "kb_table/medcat_cdb.csv": {"entities": 2},
    "kb_table/geonames_admin1_head.txt": {"entities": 500},
    "kb_table/BibleData-Person_head.csv": {"entities": 500},
}

TEXT = "We went from Paris to the sea, and then home again."
TURTLE = (
    "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n@prefix i: <http://www.w3.org/2005/11/its/rdf#> .\n"
    "@prefix n: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .\n"
)
RDF_XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">'

Maker = Callable[[int], bytes]


def repeated(record: str | object, start: str = "", end: str = "") -> Maker:
    """A file of many copies of a record, in each of which `%` is its number."""
    line = record if isinstance(record, str) else json.dumps(record)
    return lambda count: (start + "\n".join(line.replace("%", str(n)) for n in range(count)) + end).encode()


def workbook(count: int) -> bytes:
    stream = io.BytesIO()
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "name", "aliases"])
        for n in range(count):
            sheet.write_row(n + 1, 0, [f"Q{n}", f"Town {n}", f"Old town {n}"])
    return stream.getvalue()


def zipped(files: dict[str, str], count: int) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for n in range(count):
            for suffix, content in files.items():
                archive.writestr(f"{n}{suffix}", content)
    return stream.getvalue()


def webanno(count: int) -> bytes:
    rows = (f"#Text=Paris\n{n}-1\t{6 * n}-{6 * n + 5}\tParis\tQ1\tLOC\n" for n in range(count))
    return ("#FORMAT=WebAnno TSV 3.3\n#T_SP=x.NamedEntity|identifier|value\n" + "\n".join(rows)).encode()


SPAN = {"start": 13, "end": 18}
KBS: dict[str, Maker] = {
    "kb.jsonl": repeated({"id": "Q%", "name": "Town %", "aliases": ["Old town %"]}),
    "kb.json": repeated('{"id": "Q%", "name": "Town %"},', "[\n", '{"id": "Q", "name": "Last"}]'),
    "kb.csv": repeated("Q%,Town %,Old town %", "id,name,aliases\n"),
    "kb.xlsx": workbook,
    "kb.obo": repeated('[Term]\nid: Q:%\nname: Town %\nsynonym: "Old town %" EXACT []\nis_a: Q:0\n'),
    "kb.ttl": repeated('<q:%> a s:Concept; s:prefLabel "Town %"@en; s:broader <q:0> .', TURTLE),
    "kb.rdf": repeated('<Concept r:about="q:%"><prefLabel>Town %</prefLabel></Concept>', RDF_XML, "</r:RDF>"),
}
DOCUMENTS: dict[str, Maker] = {
    "documents.jsonl": repeated({"id": "%", "text": TEXT, "mentions": [SPAN | {"entity": "Q1"}]}),
    "documents.csv": repeated(f'%,"{TEXT}",13,18,Q1', "id,text,start,end,entity\n"),
    "texts.zip": partial(zipped, {".txt": TEXT}),
    "brat.zip": partial(zipped, {".txt": TEXT, ".ann": "T1\tPlace 13 18\tParis\nN1\tReference T1 Q:1"}),
    "pubtator.txt": repeated(f"%|t|{TEXT}\n%\t13\t18\tParis\tPlace\tQ1\n"),
    "bioc.xml": repeated(
        f"<document><id>%</id><passage><offset>0</offset><text>{TEXT}</text><annotation>"
        '<location offset="13" length="5"/><text>Paris</text></annotation></passage></document>',
        "<collection>",
        "</collection>",
    ),
    "nif.ttl": repeated(
        f'<d:%> n:isString "{TEXT}" .\n<m:%> n:referenceContext <d:%>; n:beginIndex 13; n:endIndex 18; '
        "i:taIdentRef <q:1> .",
        TURTLE,
    ),
    "aida.tsv": repeated("from\nParis\tB\tParis\tQ1\n", "-DOCSTART- (1)\n"),
    "webanno.tsv": webanno,
    "prodigy.jsonl": repeated({"text": TEXT + "%", "spans": [SPAN], "accept": ["Q1"]}),
    "doccano.jsonl": repeated({"text": TEXT, "label": [[13, 18, "Place"]]}),
    "label-studio.json": repeated({"data": {"text": TEXT}, "annotations": [{"result": [{"value": SPAN}]}]}),
}


def counted(path: Path, expected: dict[str, int]) -> dict[str, int]:
    options = ReadOptions(skip_faults=True)
    if "entities" in expected:
        kb = load_kb(path, options=options)
        return {
            "entities": len(kb.records),
            "obsolete": kb.counts.get(OBSOLETE, 0),
            "languages": len(kb.languages),
            "faults": len(kb.faults),
        }
    reading = load_documents(path, options=options)
    mentions = [mention for document in reading.records for mention in document.mentions or ()]
    links = [len(mention.label.entities) for mention in mentions if mention.label and mention.label.entities]
    left_out = len(reading.faults) + sum(reading.counts.get(reason, 0) for reason in (REPEATED, LAYOUT))
    return {
        "documents": len(reading.records),
        "spans": len(mentions) + left_out,
        "linked": len(links),
        "links": sum(links),
        "faults": len(reading.faults),
    }


def samples(folder: Path) -> Iterable[list[str]]:
    for name, expected in EXPECTED.items():
        found = counted(folder / name, expected)
        wrong = [f"{key}: {n}" for key, n in ({"faults": 0} | expected).items() if found[key] != n]
        shown = ", ".join(f"{key}: {found[key]}" for key in expected)
        yield [f"`{name}`", shown, f"no, expected {', '.join(wrong)}" if wrong else "yes"]


def seconds(load: Callable[[Path], object], path: Path, repeats: int) -> float:
    def once() -> float:
        start = time.process_time()
        load(path)
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def scaling(name: str, count: int, repeats: int) -> list[float]:
    load = load_kb if name in KBS else load_documents
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (count, 10 * count):
            (Path(folder) / name).write_bytes((KBS | DOCUMENTS)[name](size))
            times.append(seconds(load, Path(folder) / name, repeats))
    return times


def tables(data: Path, quick: bool) -> dict[str, str]:
    rows: list[list[str]] = []
    for name in KBS | DOCUMENTS:
        count = 300 if quick else 10_000 if name in KBS else 4_000
        run = partial(scaling, name, count, 2 if quick else 3)
        small, large = run() if quick else kept(f"formats/{name}", run)
        rows.append([f"`{name}`", f"{10 * count:,}", f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}"])
    if not quick:
        path = data / "toponyms" / "entities-284k.jsonl.gz"
        size, taken = kept(
            "formats/toponyms", lambda: [len(load_kb(path).records), seconds(load_kb, path, 1)]
        )
        rows.append([f"`{path.name}`", f"{size:,}", "", f"{taken:.2f}", ""])
    return {
        "formats-samples": table(["file", "read", "as expected"], samples(data.parent / "formats")),
        "formats-scaling": table(["file", "records", "a tenth (s)", "all (s)", "ratio"], rows),
    }
