"""Splitting a long job into parts, which are jobs that any worker may take."""

from collections.abc import Iterable
from typing import Any, NoReturn

from annotator import storage
from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import Job, Kind, State
from modeling.errors import InputError


def split(lease: Lease, kind: Kind, inputs: Iterable[bytes], **arguments: Any) -> NoReturn:
    """Each part gets an input as its upload. The job is due again when they have all ended."""
    job, series = lease.job, lease.project.series
    parts = [
        Job(
            project=job.project,
            kind=kind,
            queue=job.queue,
            lane=f"{job.pk}/{number}",
            parent=job,
            part=number,
            upload=storage.save(f"{job.folder}/uploads", "part", data),
            arguments={"series": series, **arguments},
        )
        for number, data in enumerate(inputs, 1)
    ]
    with lease.writing():
        Job.objects.bulk_create(parts)
    raise Postponed


def check_current(lease: Lease) -> None:
    """For a part. Its failure cancels the others, and then the job starts over."""
    if lease.job.arguments["series"] != lease.project.series:
        raise InputError("The project's data has changed.")


def finished(lease: Lease) -> list[Job]:
    """The job's parts in order, or none if it is yet to be split for today's data. It fails if one did."""
    parts = list(lease.job.parts.order_by("part"))
    if parts and parts[0].arguments["series"] != lease.project.series:
        with lease.writing():
            lease.job.parts.all().delete()
        return []
    if unfinished := [part for part in parts if part.state != State.DONE]:
        raise InputError(next((p.error for p in unfinished if p.error), "A part of the work was cancelled."))
    return parts
