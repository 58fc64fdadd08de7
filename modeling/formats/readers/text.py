"""Plain text: a file is a document, named after it."""

from collections.abc import Iterator

from modeling.formats.source import Draft, Format, Source


def _documents(source: Source) -> Iterator[Draft]:
    yield Draft("", {"id": source.name, "text": source.text})


FORMAT = Format("text", "plain text", (".txt", ".text", ".md", ""), documents=_documents)
