"""Running one attempt at a job, and recording how it ended."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.db import Error, close_old_connections, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.broker import TASK_NAME
from annotator.jobs.leases import Lease, Lost, Postponed, claim
from annotator.jobs.models import Kind
from annotator.outages import outage_behind
from modeling.errors import InputError
from worker.app import app

# By name, so that a process loads only the libraries that its queues need.
HANDLERS: dict[str, str] = {
    Kind.IMPORT_KB: "worker.imports.import_kb",
    Kind.IMPORT_DOCUMENTS: "worker.imports.import_documents",
    Kind.PREVIEW: "worker.previews.preview",
    Kind.SELECT: "worker.selection.select_mentions",
    Kind.ENCODE: "worker.encoding.encode",
    Kind.ENCODE_PART: "worker.encoding.encode_part",
    Kind.TRAIN: "worker.training.train_version",
    Kind.CHECK_LABELS: "worker.checking.check_labels",
    Kind.FINE_TUNE: "worker.fine_tuning.fine_tune",
    Kind.COMPARE: "worker.comparing.compare",
    Kind.EXPLAIN: "worker.explaining.explain_mention",
    Kind.EXPORT_LABELS: "worker.exports.export_labels",
    Kind.EXPORT_LINKER: "worker.exports.export_linker",
    Kind.LINK_ALL: "worker.linking.link_all",
    Kind.LINK_PART: "worker.linking.link_part",
    Kind.LINK_TEXT: "worker.pasted_text.link_text",
    Kind.EXPORT_PROJECT: "worker.archives.export_project",
    Kind.IMPORT_PROJECT: "worker.archives.import_project",
    Kind.PURGE: "worker.tidying.purge",
}
# A job that meets an outage is tried again after 2 to 60 seconds, the later the older it is, for a day.
FIRST_WAIT, LONGEST_WAIT, PATIENCE = 2, 60, 86_400

logger = logging.getLogger(__name__)


@app.task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()
    _despite_outages(partial(attempt_job, job_id))


def attempt_job(job_id: int) -> None:
    with claim(job_id) as lease, suppress(Lost):
        if lease:
            _run(lease)


def _run(lease: Lease) -> None:
    logger.info("Attempt %s begins.", lease.job.attempt)
    try:
        import_string(HANDLERS[lease.job.kind])(lease)
    except Lost:
        raise
    except SystemExit:
        lease.postpone()
        raise
    except Exception as error:
        ending = _ending(lease, error)
    else:
        logger.info("Done.")
        return
    _despite_outages(ending)


def _ending(lease: Lease, error: Exception) -> Callable[[], None]:
    """What to record of an attempt that did not finish its job."""
    if isinstance(error, Postponed):
        return partial(lease.postpone, error.seconds)
    assert lease.job.started_at
    age = (timezone.now() - lease.job.started_at).total_seconds()
    if (outage := outage_behind(error)) and age < PATIENCE:
        logger.warning("The job waits, because %s: %s", outage, error)
        return partial(lease.wait_out, outage, min(max(FIRST_WAIT, age / 10), LONGEST_WAIT))
    if isinstance(error, InputError):
        logger.info("Failed: %s", error)
        return partial(lease.fail, str(error))
    logger.error("Attempt %s failed.", lease.job.attempt, exc_info=error)
    return partial(
        lease.give_up_attempt, f"The job met an unexpected error ({type(error).__name__}: {error})."
    )


def _despite_outages(work: Callable[[], None]) -> None:
    """Until a job's row can be written there is nothing else for this process to do."""
    while True:
        try:
            return work()
        except (Error, OSError) as error:
            if not (outage := outage_behind(error)):
                raise
            logger.warning("Waiting, because %s: %s", outage, error)
            connection.close()
        time.sleep(FIRST_WAIT)
