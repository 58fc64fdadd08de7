"""XML, parsed so that nothing is fetched and entities cannot multiply."""

from typing import TYPE_CHECKING

from modeling.formats.faults import LineError, quoted_cause

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


def parse_xml(data: bytes) -> "Element":
    from lxml import etree

    # libxml2 refuses entities that expand to more than a few times the file.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)  # type: ignore[arg-type]
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "amplification" in str(error):
            raise LineError(error.lineno or 1, "the XML's entities expand past the limit") from None
        raise LineError(error.lineno or 1, f"invalid XML: {quoted_cause(error)}") from None
