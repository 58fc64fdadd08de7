"""What a load balancer or a monitor asks. Anyone may, so the answers hold nothing but true and false."""

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from redis import Redis, RedisError

from annotator.jobs.models import QUEUES, Worker
from annotator.jobs.services import WORKER_SILENCE


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _live_queues() -> set[str] | None:
    """None if the database cannot be used."""
    live = Worker.objects.filter(seen_at__gt=timezone.now() - WORKER_SILENCE)
    try:
        return set(live.values_list("queue", flat=True)) if is_migrated() else None
    except Error:
        return None


def _broker_answers() -> bool | None:
    if not settings.REDIS_URL:
        return None
    try:
        with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as broker:
            return bool(broker.ping())
    except RedisError:
        return False


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    """Asks nothing of other services, since restarting the web server would not mend them."""
    return JsonResponse({"alive": True})


@require_safe
@never_cache
def readiness(request: HttpRequest) -> JsonResponse:
    """Answers need only the database, so a missing broker or worker must not turn experts away."""
    live = _live_queues()
    ready = live is not None
    workers = {queue: queue in (live or ()) for queue in QUEUES}
    report = {"database": ready, "broker": _broker_answers(), "workers": workers}
    return JsonResponse(report, status=200 if ready else 503)
