"""Users' files in, records out. Input is checked here, once, so that nothing further in has to."""

from modeling.formats.reading import read_documents, read_kb
from modeling.formats.writing import document_json, entity_json, write_lines

__all__ = ["document_json", "entity_json", "read_documents", "read_kb", "write_lines"]
