"""The NLP Interchange Format: a context is a document, and its phrases are the mentions."""

from collections import defaultdict
from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats.layout import fitted
from modeling.formats.marks import Mark, draft, one_range
from modeling.formats.source import Draft, Format, Source
from modeling.formats.triples import RDF, Node, Places, is_rdf, nodes_of, texts

_NIF = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#"
_ITS = "http://www.w3.org/2005/11/its/rdf#"
_PROPERTIES = {
    **{_NIF + key: key for key in ("isString", "anchorOf", "beginIndex", "endIndex", "referenceContext")},
    _NIF + "annotationUnit": "annotationUnit",
    _ITS + "taIdentRef": "entity",
    _ITS + "taClassRef": "class",
    RDF + "type": "type",
}
_MENTIONS = {_NIF + "Phrase", _NIF + "EntityOccurrence"}


def _documents(source: Source) -> Iterator[Draft]:
    nodes, places = nodes_of(source, _PROPERTIES), Places(source)
    contexts = {subject: node["isString"][0].text for subject, node in nodes.items() if "isString" in node}
    if nodes and not contexts:
        raise InputError("this RDF has no nif:isString, so it holds no documents: is it a knowledge base?")
    marks = defaultdict(list)
    for subject, node in nodes.items():
        units = [node, *(nodes.get(unit, {}) for unit in texts(node, "annotationUnit"))]
        ids = tuple(id for unit in units for id in texts(unit, "entity"))
        marked = ids or "class" in node or not _MENTIONS.isdisjoint(texts(node, "type"))
        if (
            marked
            and subject not in contexts
            and node.keys() & {"anchorOf", "beginIndex", "referenceContext"}
        ):
            with source.at(places[subject]):
                if (context := _first(node, "referenceContext")) not in contexts:
                    raise InputError("the phrase's nif:referenceContext is not a text of this file")
                ranges = one_range(_first(node, "beginIndex"), _first(node, "endIndex"))
                marks[context].append(Mark(places[subject], ranges, _first(node, "anchorOf"), ids))
    for subject, text in contexts.items():
        text, moved = fitted(source, [(0, text)], marks[subject], "UTF-16 units")
        yield draft(source, places[subject], {"id": subject, "text": text}, moved)


def _first(node: Node, key: str) -> str | None:
    return next(iter(texts(node, key)), None)


FORMAT = Format("nif", "NIF", (".ttl", ".nif", ".nt", ".rdf"), is_rdf, documents=_documents, annotated=True)
