"""The files that jobs leave for download."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from annotator.jobs.models import Job
from modeling.formats import write_labels_csv, write_labels_xlsx
from modeling.records import Document


class Output(NamedTuple):
    """`name` is what `Lease.finish` takes."""

    name: str
    path: Path


@contextmanager
def output_file(job: Job, name: str) -> Iterator[Output]:
    """Each attempt writes a file of its own, which is removed unless the block ends well."""
    for earlier in range(job.attempt):
        shutil.rmtree(job.path(f"exports/{job.pk}-{earlier}"), ignore_errors=True)
    relative = f"exports/{job.pk}-{job.attempt}/{name}"
    path = job.path(relative)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield Output(relative, path)
    except BaseException:
        shutil.rmtree(path.parent, ignore_errors=True)
        raise


def write_table(documents: Sequence[Document], path: Path, names: Mapping[str, str]) -> None:
    (write_labels_xlsx if path.suffix == ".xlsx" else write_labels_csv)(documents, path, names)
