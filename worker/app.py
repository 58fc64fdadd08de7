"""The Celery app. Its one task runs the job whose id it is given."""

from celery import Celery
from django.conf import settings

# Celery's Django fix-up puts the current folder first on the path, where a user's worker.py would hide ours.
app = Celery("tightlink", broker=settings.REDIS_URL or "memory://localhost", fixups=[])
app.conf.update(
    imports=["worker.tasks"],
    task_ignore_result=True,
    task_acks_late=True,
    worker_pool="prefork",
    worker_concurrency=1,
    worker_pool_start_method="spawn",  # CUDA cannot be used after a fork.
    worker_lost_wait=1,
    worker_enable_remote_control=False,
    worker_redirect_stdouts=False,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    app.conf.worker_prefetch_multiplier = 1
else:
    # With the memory transport an acknowledgement takes up to two seconds, and any prefetch limit would
    # hold the next job back for that long. None is needed, as the poll sends a message only when idle.
    app.conf.update(worker_prefetch_multiplier=0, broker_transport_options={"polling_interval": 0.05})
