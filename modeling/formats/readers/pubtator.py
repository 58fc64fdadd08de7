"""PubTator: a title, an abstract, and a tab-separated line for each mention."""

import re
from collections.abc import Iterator

from modeling.errors import InputError
from modeling.formats.faults import shown
from modeling.formats.marks import Mark, draft, one_range, split_ids
from modeling.formats.source import Draft, Format, Source

_TEXT = re.compile(r"([^|\s]+)\|([ta])\|(.*)", re.DOTALL)


def _documents(source: Source) -> Iterator[Draft]:
    documents: list[tuple[int, str, list[str], list[Mark]]] = []
    for number, line in source.lines():
        if found := _TEXT.fullmatch(line):
            if found[2] == "t" or not documents or documents[-1][1] != found[1]:
                documents.append((number, found[1], [], []))
            documents[-1][2].append(found[3])
        elif line.strip():
            with source.at(number):
                cells = line.split("\t")
                if len(cells) < 4:
                    raise InputError(
                        f"expected ID|t|title, ID|a|abstract or cells between tabs: {shown(line)}"
                    )
                if not documents or cells[0] != documents[-1][1]:
                    raise InputError(f"the line is not below the text of its document, {shown(cells[0])}")
                if cells[1][:1].isalpha():
                    source.count("Relations, left out")
                    continue
                _, start, end, text, type, ids = [*cells, "", ""][:6]
                documents[-1][3].append(
                    Mark(number, one_range(start, end), text, split_ids(ids, source), type)
                )
    for number, id, parts, marks in documents:
        yield draft(source, number, {"id": id, "text": " ".join(filter(None, parts))}, marks)


FORMAT = Format(
    "pubtator",
    "PubTator",
    (".pubtator",),
    lambda source: re.match(r"[^|\s]+\|t\|", source.head),
    documents=_documents,
    annotated=True,
)
