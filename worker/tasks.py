"""Running one attempt at a job, and recording how it ended."""

import logging
from contextlib import suppress

from django.db import close_old_connections
from django.utils.module_loading import import_string

from annotator.jobs.broker import TASK_NAME
from annotator.jobs.leases import Lease, Lost, Postponed, claim
from annotator.jobs.models import Kind
from modeling.errors import InputError
from worker.app import app

# By name, so that a process loads only the libraries that its queues need.
HANDLERS: dict[str, str] = {
    Kind.IMPORT_KB: "worker.imports.import_kb",
    Kind.IMPORT_DOCUMENTS: "worker.imports.import_documents",
    Kind.PREVIEW: "worker.previews.preview",
    Kind.SELECT: "worker.selection.select_mentions",
    Kind.ENCODE: "worker.encoding.encode",
    Kind.TRAIN: "worker.training.train_version",
    Kind.CHECK_LABELS: "worker.checking.check_labels",
    Kind.FINE_TUNE: "worker.fine_tuning.fine_tune",
    Kind.COMPARE: "worker.comparing.compare",
    Kind.EXPLAIN: "worker.explaining.explain_mention",
    Kind.EXPORT_LABELS: "worker.exports.export_labels",
    Kind.EXPORT_LINKER: "worker.exports.export_linker",
    Kind.LINK_ALL: "worker.linking.link_all",
    Kind.LINK_TEXT: "worker.pasted_text.link_text",
    Kind.EXPORT_PROJECT: "worker.archives.export_project",
    Kind.IMPORT_PROJECT: "worker.archives.import_project",
    Kind.PURGE: "worker.encoding.purge",
}

logger = logging.getLogger(__name__)


@app.task(name=TASK_NAME)
def run_job(job_id: int) -> None:
    close_old_connections()
    attempt_job(job_id)


def attempt_job(job_id: int) -> None:
    with claim(job_id) as lease, suppress(Lost):
        if lease:
            _run(lease)


def _run(lease: Lease) -> None:
    try:
        import_string(HANDLERS[lease.job.kind])(lease)
    except Lost:
        raise
    except Postponed as pause:
        lease.postpone(pause.seconds)
    except SystemExit:
        lease.postpone()
        raise
    except InputError as error:
        lease.fail(str(error))
    except Exception as error:
        logger.exception("An attempt at %s failed", lease.job)
        lease.give_up_attempt(f"The job met an unexpected error ({type(error).__name__}: {error}).")
