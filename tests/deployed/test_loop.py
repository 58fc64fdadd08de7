"""The loop on the services of docker-compose.yml, run as plain processes."""

import os
import signal
import time

from tests.live import wait_until
from tests.servers import needs_servers
from tests.stack import deploy
from tests.team import labelling
from tests.trap import FULL_PRIORITY

pytestmark = needs_servers


def test_the_loop_runs_on_postgresql_and_redis_and_a_stuck_worker_is_reported(tmp_path):
    with deploy(tmp_path, FULL_PRIORITY) as site:
        with labelling(site, [site.api]) as team:
            team.check()

        assert not list(site.data_dir.glob("*.sqlite3"))
        [[done]] = site.sql("SELECT count(*) FROM jobs_job WHERE state = 'done'")
        # Celery sends a message with LPUSH, and a worker that has received one records that with ZADD.
        with site.redis.connect() as broker:
            commands = broker.info("commandstats")
        assert min(commands["cmdstat_lpush"]["calls"], commands["cmdstat_zadd"]["calls"]) >= done >= 7

        stuck = site.processes["worker-bulk"]
        stuck.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, stuck.pid, os.WSTOPPED)
        minute_ago = time.time() - 61
        os.utime(tmp_path / "worker-bulk-heartbeat", (minute_ago, minute_ago))
        assert [name for name in site.processes if not site.is_healthy(name)] == ["worker-bulk"]
        stuck.send_signal(signal.SIGCONT)
        wait_until(lambda: site.is_healthy("worker-bulk"))
