"""Waking a worker. The task is sent by name, so that `annotator` need not import `worker`."""

import logging
from functools import cache

from celery import Celery
from django.conf import settings
from kombu.exceptions import OperationalError

from annotator.jobs.models import Job

TASK_NAME = "tightlink.run_job"

logger = logging.getLogger(__name__)


@cache
def _sender() -> Celery:
    app = Celery(broker=settings.REDIS_URL, set_as_current=False, fixups=[])
    app.conf.broker_transport_options = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 1}
    return app


def wake(job: Job) -> None:
    """Without Redis, or when it is down, the workers find the job by polling."""
    if not settings.REDIS_URL:
        return
    try:
        _sender().send_task(TASK_NAME, args=[job.pk], queue=job.queue, retry=False, ignore_result=True)
    except OperationalError as error:
        logger.warning("Could not wake a worker for %s: %s", job, error)
