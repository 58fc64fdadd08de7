"""One small knowledge base and one small document, in every format."""

import io
import json
import zipfile

import docx
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject
from xlsxwriter import Workbook

TEXT = "See Besançon and Oz."
PLACES = [
    {"id": "P:1", "name": "city"},
    {
        "id": "P:2",
        "name": "Besançon",
        "description": "On the Doubs.",
        "aliases": ["Vesontio"],
        "types": ["city"],
    },
]
KB_ROWS = [
    ["id", "name", "description", "aliases", "types"],
    ["P:1", "city", "", "", ""],
    ["P:2", "Besançon", "On the Doubs.", "Vesontio", "city"],
]
DOCUMENT = {"id": "d", "text": TEXT, "mentions": [{"start": 4, "end": 12, "entity": "P:2"}]}
DOCUMENT_ROWS = [["id", "text", "start", "end", "entity"], ["d", TEXT, 4, 12, "P:2"]]
PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dct: <http://purl.org/dc/terms/> .
@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix its: <http://www.w3.org/2005/11/its/rdf#> .
@prefix : <P:> .
"""
WEBANNO = "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.NamedEntity|identifier|value\n\n"


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(change=lambda sheet: None, **sheets):
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        change(sheet)
    return stream.getvalue()


def pdf(*pages, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, stream = PdfWriter(), io.BytesIO()
    names = {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica", "Encoding": "/WinAnsiEncoding"}
    font = named(**{key: NameObject(name) for key, name in names.items()})
    for text in pages:
        page, content = writer.add_blank_page(200, 200), StreamObject()
        content.set_data(f"BT /F 9 Tf 9 99 Td ({text}) Tj ET".encode("cp1252") if text else b"")
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(stream)
    return stream.getvalue()


def word(text, cell=None):
    document, stream = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    if cell:
        document.add_table(1, 1).cell(0, 0).text = cell
    document.save(stream)
    return stream.getvalue()


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def bioc(*passages):
    return json.dumps({"infons": {}, "documents": [{"id": "d", "passages": list(passages)}]}, indent=1)


def annotation(text, *locations):
    return {
        "infons": {"identifier": "P:2"},
        "text": text,
        "locations": [{"offset": offset, "length": length} for offset, length in locations],
    }


def region(start, end, text, id):
    return [
        {
            "id": "r",
            "to_name": "body",
            "value": {"start": start, "end": end, "text": text, "labels": ["Place"]},
        },
        {"id": "r", "to_name": "body", "value": {"start": start, "end": end, "text": [id]}},
    ]


KBS = {
    "jsonl": ("kb.jsonl", lines(*PLACES)),
    "json": ("kb.json", json.dumps(PLACES, indent=1)),
    "csv": ("kb.csv", table(KB_ROWS)),
    "xlsx": ("kb.xlsx", workbook(places=KB_ROWS)),
    "obo": (
        "kb.obo",
        "format-version: 1.2\n\n[Term]\nid: P:1\nname: city\n\n[Term]\nid: P:2\nname: Besançon\n"
        'def: "On the Doubs." []\n'
        'synonym: "Vesontio" EXACT []\nis_a: P:1 ! city\n\n[Typedef]\nid: part_of\nname: part of\n',
    ),
    "rdf": (
        "kb.ttl",
        PREFIXES + ':1 a skos:Concept; skos:prefLabel "city"@en .\n'
        ':2 a skos:Concept; skos:prefLabel "Besançon"@en; skos:altLabel "Vesontio";\n'
        '  skos:definition "On the Doubs."@en; skos:broader :1 .\n',
    ),
}
RAW_DOCUMENTS = {"text": ("d.txt", TEXT), "pdf": ("d.pdf", pdf(TEXT)), "docx": ("d.docx", word(TEXT))}
LABELLED_DOCUMENTS = {
    "jsonl": ("d.jsonl", lines(DOCUMENT)),
    "json": ("d.json", json.dumps([DOCUMENT], indent=1)),
    "csv": ("d.csv", table(DOCUMENT_ROWS)),
    "xlsx": ("d.xlsx", workbook(texts=DOCUMENT_ROWS)),
    "pubtator": (
        "d.txt",
        "d|t|See\nd|a|Besançon and Oz.\nd\t4\t12\tBesançon\tPlace\tP:2\nd\tNEAR\tP:1\tP:2\n",
    ),
    "bioc-xml": (
        "d.xml",
        f'<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection><document><id>d</id>\n'
        f"<passage><offset>0</offset><text>{TEXT}</text>\n"
        '<annotation><infon key="identifier">P:2</infon><location offset="4" length="8"/>'
        "<text>Besançon</text></annotation>\n</passage></document></collection>",
    ),
    "bioc-json": (
        "d.json",
        bioc({"offset": 0, "text": TEXT, "annotations": [annotation("Besançon", (4, 8))]}),
    ),
    "brat": (
        "d.zip",
        zipped({"d.txt": TEXT, "d.ann": "T1\tPlace 4 12\tBesançon\nN1\tReference T1 P:2\tB\n"}),
    ),
    "nif": (
        "d.ttl",
        PREFIXES + f':d nif:isString "{TEXT}" .\n'
        ":m nif:referenceContext :d; nif:beginIndex 4; nif:endIndex 12;\n"
        '  nif:anchorOf "Besançon"; its:taIdentRef :2 .\n',
    ),
    "aida": ("d.tsv", "-DOCSTART- (d)\nSee\nBesançon\tB\tBesançon\tP:2\nand\nOz.\n"),
    "webanno": (
        "d.tsv",
        f"{WEBANNO}#Text={TEXT}\n1-1\t0-3\tSee\t_\t_\t\n1-2\t4-12\tBesançon\tP:2\tLOC\t\n1-3\t13-16\tand\t_\t_\t\n",
    ),
    "prodigy": (
        "d.jsonl",
        lines({"text": TEXT, "spans": [{"start": 4, "end": 12, "text": "Besançon"}], "accept": ["P:2"]}),
    ),
    "doccano": ("d.jsonl", lines({"id": 1, "text": TEXT, "label": [[4, 12, "P:2"]]})),
    "label-studio": (
        "d.json",
        json.dumps([{"data": {"body": TEXT}, "annotations": [{"result": region(4, 12, "Besançon", "P:2")}]}]),
    ),
}
