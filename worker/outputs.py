"""The files that jobs leave for download."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from annotator import storage
from annotator.jobs.models import Job
from annotator.jobs.scratch import scratch_folder
from modeling.formats import write_labels_csv, write_labels_xlsx
from modeling.records import Document


def store_output(job: Job, title: str, content: bytes | Path | IO[bytes]) -> str:
    """Returns the name that `Lease.finish` takes."""
    return storage.save(f"{job.folder}/exports", title, content)


def store_table(job: Job, title: str, documents: Sequence[Document], names: Mapping[str, str]) -> str:
    with scratch_folder() as scratch:
        path = scratch / title
        (write_labels_xlsx if path.suffix == ".xlsx" else write_labels_csv)(documents, path, names)
        return store_output(job, title, path)
