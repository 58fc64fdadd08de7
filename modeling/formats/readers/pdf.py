"""PDF with a text layer: a file is a document, with a blank line between pages."""

import io
import logging
import re
from collections.abc import Iterator
from itertools import accumulate

from modeling.errors import InputError
from modeling.formats.faults import quoted_cause
from modeling.formats.limits import MAX_PAGES, MAX_PDF_CONTENT_BYTES, MAX_TEXT_LENGTH
from modeling.formats.source import Draft, Format, Source

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It reports each flaw that it works around.

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def _documents(source: Source) -> Iterator[Draft]:
    from pypdf.errors import FileNotDecryptedError

    try:
        pages = list(_pages(source.data))
    except InputError:
        raise
    except FileNotDecryptedError:
        raise InputError("the PDF has a password: save a copy without one") from None
    except Exception as error:  # A damaged file can fail anywhere in the library.
        raise InputError(f"the PDF cannot be read: {quoted_cause(error)}") from None
    if not any(pages):
        raise InputError(
            "the PDF has no text layer, so it is probably a scan: run text recognition (OCR) on it"
        )
    source.count("PDF pages with no text, which may be scans", pages.count(""))
    yield Draft("", {"id": source.name, "text": "\n\n".join(filter(None, pages))})


def _pages(data: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    pages = PdfReader(io.BytesIO(data)).pages
    if len(pages) > MAX_PAGES:
        raise InputError(f"the PDF has more pages than the limit, {MAX_PAGES:,}")
    sizes = (len(content.get_data()) for page in pages if (content := page.get_contents()) is not None)
    if any(size > MAX_PDF_CONTENT_BYTES for size in accumulate(sizes)):
        raise InputError(
            f"the PDF's pages unpack to more than the limit, {MAX_PDF_CONTENT_BYTES // 2**20} MB"
        )
    length = 0
    for page in pages:
        text = re.sub("[\0\ud800-\udfff]", " ", page.extract_text()).translate(_LIGATURES).strip()
        if (length := length + len(text)) > MAX_TEXT_LENGTH:
            raise InputError(f"the PDF has more characters than the limit, {MAX_TEXT_LENGTH:,}")
        yield text


FORMAT = Format(
    "pdf", "PDF", (".pdf",), lambda source: source.data.startswith(b"%PDF-"), documents=_documents
)
