"""Word's DOCX: a file is a document, with a line for each paragraph, in tables too."""

import io
from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats.faults import quoted_cause
from modeling.formats.opening import is_zip, open_zip, unzipped, zip_holds
from modeling.formats.source import Draft, Format, Source

# Word stores a text box twice, and keeps moved text at its old place too.
_IN_THE_FLOW = "[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]"


def _documents(source: Source) -> Iterator[Draft]:
    from docx import Document

    if not is_zip(source.data):
        raise InputError("this is not a DOCX file, or it has a password: save it as DOCX without one")
    with open_zip(source.data) as archive:
        for member in archive.infolist():
            unzipped(archive, member)  # Fails if a part is larger than it says.
    try:
        body = Document(io.BytesIO(source.data)).element.body
        paragraphs = [
            "".join(run.text for run in paragraph.xpath(f".//w:r{_IN_THE_FLOW}"))
            for paragraph in body.xpath(f".//w:p{_IN_THE_FLOW}")
        ]
    except Exception as error:  # A damaged file can fail anywhere in the library.
        raise InputError(f"the DOCX file cannot be read: {quoted_cause(error)}") from None
    if not any(map(str.strip, paragraphs)):
        raise InputError("the DOCX file holds no text")
    yield Draft("", {"id": source.name, "text": "\n".join(paragraphs)})


FORMAT = Format(
    "docx",
    "DOCX",
    (".docx",),
    lambda source: zip_holds(source.data, "word/document.xml"),
    documents=_documents,
)
