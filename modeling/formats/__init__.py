"""Users' files in, records out. Input is checked here, once, so that nothing further in has to."""

from modeling.formats.faults import Fault, FaultyFileError
from modeling.formats.label_table import write_labels_csv, write_labels_xlsx
from modeling.formats.options import ReadOptions
from modeling.formats.previews import Preview, preview
from modeling.formats.reading import Reading, load_documents, load_kb, read_documents, read_kb
from modeling.formats.writing import document_json, entity_json, write_lines

__all__ = [
    "Fault",
    "FaultyFileError",
    "Preview",
    "ReadOptions",
    "Reading",
    "document_json",
    "entity_json",
    "load_documents",
    "load_kb",
    "preview",
    "read_documents",
    "read_kb",
    "write_labels_csv",
    "write_labels_xlsx",
    "write_lines",
]
