"""Exporting a whole project, and importing one."""

import math

from django.conf import settings

from annotator.archive.checking import check_archive
from annotator.archive.reading import open_archive
from annotator.archive.restoring import restore_archive
from annotator.archive.writing import write_archive
from annotator.jobs.leases import Lease
from worker.outputs import store_output

CHECKING_SHARE = 0.3


def export_project(lease: Lease) -> None:
    path = lease.scratch / "project.zip"
    counts = write_archive(lease, path)
    notes = []
    if (size := path.stat().st_size) > settings.MAX_UPLOAD_BYTES - 2**20:
        notes.append(
            "This archive is larger than an upload may be here. Where it is to be imported, set "
            f"TIGHTLINK_MAX_UPLOAD_MB to {math.ceil(size / 2**20) + 1} or more."
        )
    shown = {name: counts[name] for name in ("entities", "documents", "answers", "versions")}
    lease.finish(output=store_output(lease.job, path.name, path), **shown, notes=notes)


def import_project(lease: Lease) -> None:
    def checking(step: str, share: float) -> None:
        lease.report(step, CHECKING_SHARE * share)

    def storing(step: str, share: float) -> None:
        lease.report(step, CHECKING_SHARE + (0.95 - CHECKING_SHARE) * share)

    with open_archive(lease.fetch(lease.job.upload)) as archive:
        check_archive(archive, checking, allow_models=lease.job.arguments["allow_models"])
        restore_archive(lease, archive, storing)
