"""A staged file read as an import would read it, with nothing stored."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

from annotator.corpus import detection, staging
from annotator.corpus.models import StagedFile
from annotator.jobs.leases import Lease
from annotator.labeling.revision import Revision
from modeling import formats
from modeling.candidates import detection_preview
from modeling.errors import InputError
from modeling.formats import FaultyFileError, ReadOptions
from modeling.formats.source import Kind
from modeling.records import Document
from worker import reading

# How much raw text detection is tried on.
CHARACTERS = 1_000_000
CHARACTERS_FOR_A_MODEL = 20_000
PASSAGE_LENGTH = 300


def preview(lease: Lease) -> None:
    """A file that cannot be read still has a preview, whose `error` says why: other options may cure it."""
    if not (staged := staging.waiting(lease.project).filter(pk=lease.job.arguments["upload_id"]).first()):
        raise InputError("The file is no longer on the server. Choose it again.")
    options = reading.options_of(lease)
    result: dict[str, Any] = {"table": None, "error": None, "faults": []}
    lease.report("Opening the file", 0)
    path = lease.fetch(staged.file)
    try:
        table = formats.preview(path, cast(Kind, staged.content), name=staged.name, options=options)
        result["table"] = table and asdict(table)
        read = _kb if staged.content == StagedFile.Content.KB else _documents
        result |= read(lease, path, replace(options, skip_faults=True))
    except FaultyFileError as error:
        result |= {"error": str(error), "faults": reading.faults_json(error.faults)}
    except InputError as error:
        result["error"] = str(error)
    lease.finish(**result)


def _kb(lease: Lease, path: Path, options: ReadOptions) -> dict[str, Any]:
    read = reading.read_kb(lease, path, options)
    outcome = Revision(lease.project, read.records, read.merged).outcome()
    return reading.kb_summary(lease.project, read, outcome) | {
        "languages": read.languages,
        "first": [formats.entity_json(entity) for entity in read.records[: reading.SAMPLES]],
    }


def _documents(lease: Lease, path: Path, options: ReadOptions) -> dict[str, Any]:
    read = reading.read_documents(lease, path, options)
    raw = [document for document in read.records if document.mentions is None]
    found = None
    if raw:
        room = CHARACTERS_FOR_A_MODEL if detection.chosen(lease.project).model else CHARACTERS
        tried = reading.detector(lease, read.records).complete(_beginning(raw, room), lease.report)
        whole = sum(len(document.text) for document in raw) <= room
        found = asdict(detection_preview.preview(tried, lease.project.language)) | {"whole": whole}
    first = [{"id": d.id, "text": d.text[:PASSAGE_LENGTH]} for d in read.records[: reading.SAMPLES]]
    return reading.documents_summary(read, read.records) | {"first": first, "detection": found}


def _beginning(documents: Iterable[Document], room: int) -> Iterator[Document]:
    for document in documents:
        if room > 0:
            yield replace(document, text=document.text[:room])
        room -= len(document.text)
