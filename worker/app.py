"""The Celery app. Its one task runs the job whose id it is given."""

import logging
from importlib import import_module
from types import ModuleType

from celery import Celery
from celery.loaders.app import AppLoader
from celery.signals import setup_logging
from django.conf import settings


class Loader(AppLoader):
    """Celery's own loader and Django fix-up would import a worker.py in the current folder instead."""

    def import_task_module(self, module: str) -> ModuleType:
        return import_module(module)


@setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """Celery would put its own format in place of the one that names the job."""
    logging.captureWarnings(True)


app = Celery("tightlink", broker=settings.REDIS_URL or "memory://localhost", loader=Loader, fixups=[])
app.conf.update(
    imports=["worker.tasks"],
    task_ignore_result=True,
    task_acks_late=True,
    # No limit that waits for an acknowledgement. In memory one takes up to two seconds, and one that Redis
    # misses while it restarts is never sent again, so the worker would take no more jobs.
    worker_prefetch_multiplier=0,
    worker_pool="prefork",
    worker_concurrency=1,
    worker_pool_start_method="spawn",  # CUDA cannot be used after a fork.
    worker_lost_wait=1,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    # A busy worker leaves messages to the idle ones. Without Redis, the poll sends one only when idle.
    app.conf.worker_disable_prefetch = True
else:
    app.conf.broker_transport_options = {"polling_interval": 0.05}
