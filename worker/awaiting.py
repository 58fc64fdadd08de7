"""Waiting for the model version that an export was asked to use."""

from annotator.corpus import services as corpus
from annotator.jobs import services as jobs
from annotator.jobs.leases import Lease, Postponed
from annotator.jobs.models import UNFINISHED, Kind
from annotator.labeling import series
from annotator.training import exports, fine_tuning, versions
from annotator.training.models import Version
from modeling.errors import InputError
from modeling.settings import FINE_TUNED_MODELS

WAIT_SECONDS = 0.5


def wanted_version(lease: Lease, *, to_link: bool = False) -> Version:
    """The one that was named, or else one with every answer given before the export was asked for.

    Raises Postponed while it is made, and with `to_link` also while the project's texts are encoded.
    """
    with lease.writing():
        found = _version_or_next_job(lease, to_link)
        if isinstance(found, Version):
            return found
        _ask_for(lease, found)
    raise Postponed(WAIT_SECONDS)


def _version_or_next_job(lease: Lease, to_link: bool) -> Version | Kind:
    project, asked = lease.project, lease.job.arguments
    if not corpus.stored(project).exists():
        raise InputError("There is no linker to export until the project has documents.")
    model, current = asked["model"] or project.model, series.current(project)
    live = _if_up_to_date(lease, versions.usable(project))
    # A project that is set to fine-tune has only its live model until it has labels enough.
    fine_tuned = model in FINE_TUNED_MODELS and (asked["model"] or not fine_tuning.obstacle(project))

    version: Version | None
    if asked["version"] is not None:
        version = exports.numbered(project, asked["version"], to_link=to_link)
    else:
        version = _if_up_to_date(lease, versions.usable(project, model)) if fine_tuned else live
    if version and (version.series.encoded or not to_link):
        return version
    if current is None:
        return Kind.SELECT
    if not current.encoded:
        return Kind.ENCODE
    return Kind.FINE_TUNE if fine_tuned and live else Kind.TRAIN


def _if_up_to_date(lease: Lease, version: Version | None) -> Version | None:
    if version and version.revision is not None and version.revision >= lease.job.arguments["revision"]:
        return version
    return None


def _ask_for(lease: Lease, kind: Kind) -> None:
    project, since = lease.project, lease.job.started_at
    needed = jobs.latest(project, kind)
    if needed and needed.retryable and needed.finished_at and since and needed.finished_at > since:
        raise InputError(f"The linker could not be trained. {needed.error or 'The work was cancelled.'}")
    if not needed or needed.state not in UNFINISHED:
        if kind == Kind.FINE_TUNE:
            fine_tuning.start(project)
        else:
            jobs.enqueue(kind, project)
    lease.report(f"Waiting for the job “{kind.label}”", 0)
