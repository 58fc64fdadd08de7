"""RDF in Turtle, N-Triples or RDF/XML, as the values of the properties that a reader asks for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from modeling.errors import InputError
from modeling.formats.faults import LineError, Place, quoted_cause, shown
from modeling.formats.limits import MAX_FILE_BYTES
from modeling.formats.markup import parse_xml
from modeling.formats.source import Source

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
BLANK = "_:"

_BASE = "relative:/"
_XML = re.compile(r"<(\?xml|!|[\w:]+\s+[\w:]+\s*=)")
_TURTLE = re.compile(r"(#.*[\r\n]\s*)*+(@prefix|PREFIX)\s+[\w.-]*:\s*<")
_SUBJECT = re.compile(r'^(?:<([^<>\s]+)>|([\w.-]*):(\S+))|:about="([^"]+)"')
_PREFIX = re.compile(r"\s*@?prefix\s+([\w.-]*):\s*<([^<>\s]*)>", re.IGNORECASE)


class Value(NamedTuple):
    """`language` is None for a resource, and blank for text in no stated language."""

    text: str
    language: str | None


Node = dict[str, list[Value]]


def is_rdf(source: Source) -> bool:
    return bool(_TURTLE.match(source.head) or (_XML.match(source.head) and RDF in source.head))


def nodes_of(source: Source, properties: Mapping[str, str]) -> dict[str, Node]:
    """Each subject's values, in the file's order, under the key that `properties` gives their property."""
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

    def value_of(term: object) -> Value:
        if isinstance(term, Literal):
            return Value(term.value, (term.language or "").lower())
        if isinstance(term, NamedNode):
            return Value(term.value.removeprefix(_BASE), None)
        return Value(BLANK + (term.value if isinstance(term, BlankNode) else ""), None)

    if source.head.startswith(("Prefix(", "Ontology(", "Prefix:")):
        raise InputError("OWL's functional and Manchester syntaxes are not supported: save it as Turtle")
    xml = _XML.match(source.head)
    data = _plain_xml(source.data) if xml else source.text.encode()
    nodes: dict[str, Node] = defaultdict(dict)
    room = 4 * MAX_FILE_BYTES  # A long prefix is repeated wherever it is used.
    try:
        for quad in parse(data, RdfFormat.RDF_XML if xml else RdfFormat.TURTLE, base_iri=_BASE, lenient=True):
            subject, predicate, value = (
                value_of(quad.subject).text,
                quad.predicate.value,
                value_of(quad.object),
            )
            if (room := room - len(subject) - len(predicate) - len(value.text)) < 0:
                raise InputError("the statements expand past the limit, 1 GB")
            if key := properties.get(predicate):
                nodes[subject].setdefault(key, []).append(value)
    except SyntaxError as error:
        cause = f"invalid {'RDF/XML' if xml else 'Turtle'}: {quoted_cause(error)}"
        raise LineError(error.lineno, cause) if error.lineno else InputError(cause) from None
    return dict(nodes)


def texts(node: Node, key: str) -> list[str]:
    return [value.text for value in node.get(key, ())]


class Places:
    """The line on which a subject is introduced, which RDF parsers do not keep; else its name."""

    def __init__(self, source: Source) -> None:
        prefixes = {}
        self._lines: dict[str, int] = {}
        for number, line in source.lines():
            if declared := _PREFIX.match(line):
                prefixes[declared[1]] = declared[2]
            elif found := _SUBJECT.search(line):
                iri, prefix, local, about = found.groups()
                self._lines.setdefault(iri or about or prefixes.get(prefix, "")[:500] + local, number)

    def __getitem__(self, subject: str) -> Place:
        return self._lines.get(subject) or shown(subject)


def _plain_xml(data: bytes) -> bytes:
    """As UTF-8 and with its entities expanded, which the RDF parser would do without a limit."""
    from lxml import etree

    root = parse_xml(data)
    if root.tag == "{http://www.w3.org/2002/07/owl#}Ontology":
        raise InputError("this is OWL/XML, which is not supported: save it as RDF/XML or Turtle")
    return etree.tostring(root, encoding="utf-8")
