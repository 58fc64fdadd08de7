"""A throwaway PostgreSQL and Redis on free loopback ports.

`python -m tests.servers COMMAND` runs a command beside a pair, and the tests then use it instead of SQLite.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psycopg
import pytest
import redis

# Not DATABASE_URL and REDIS_URL themselves, which may name servers that someone cares about.
DATABASE_URL = os.environ.get("TIGHTLINK_TEST_DATABASE_URL")
REDIS_URL = os.environ.get("TIGHTLINK_TEST_REDIS_URL")
PROVIDED = bool(DATABASE_URL and REDIS_URL)
EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}

# Debian keeps PostgreSQL's programs off PATH.
_POSTGRES_PATH = os.pathsep.join([*map(str, Path("/usr/lib/postgresql").glob("*/bin")), *os.get_exec_path()])

needs_servers = pytest.mark.skipif(
    not PROVIDED, reason="needs PostgreSQL and Redis: run it under .ci/with-servers"
)


_ports_given = set()


def free_port():
    """Never the same one twice, as its server may be yet to start, or be stopped for a while."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    if port in _ports_given:
        return free_port()
    _ports_given.add(port)
    return port


class Daemon:
    """A server that can be stopped, and started again on the same port."""

    def __init__(self, folder):
        self.folder, self.port, self.password = Path(folder), free_port(), secrets.token_hex()
        self.account = {}

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, process_group=0, **self.account
            )
        while True:
            try:
                return self.connect().close()
            except (psycopg.OperationalError, redis.ConnectionError):
                assert self.process.poll() is None, (self.folder / "log").read_text()
                time.sleep(0.05)

    def stop(self):
        """Without warning to its clients, and without saving."""
        self.process.send_signal(self.CRASH)
        self.process.wait()


class Postgres(Daemon):
    CRASH = signal.SIGQUIT

    def __init__(self, folder, durable=True):
        super().__init__(folder)
        self.durable = durable
        self.url = f"postgres://tightlink:{self.password}@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.account = {"user": "postgres", "group": "postgres"}
            shutil.chown(folder, **self.account)
        (self.folder / "password").write_text(self.password)
        options = "-D data -U tightlink --pwfile password -A scram-sha-256 -E UTF8 --locale C.UTF-8 --no-sync"
        initdb = [shutil.which("initdb", path=_POSTGRES_PATH), *options.split()]
        subprocess.run(initdb, cwd=folder, stdout=subprocess.DEVNULL, check=True, **self.account)

    def command(self):
        program = shutil.which("postgres", path=_POSTGRES_PATH)
        options = f"-D data -h 127.0.0.1 -p {self.port} -c unix_socket_directories= -c fsync={self.durable}"
        return [program, *options.split()]

    def connect(self):
        return psycopg.connect(self.url)


class Redis(Daemon):
    CRASH = signal.SIGKILL

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password} --databases 1000"
        return ["redis-server", *options.split(), "--save", ""]

    def connect(self):
        client = redis.Redis.from_url(self.url)
        client.ping()
        return client


@contextmanager
def running(kind, **options):
    """Not in TMPDIR, which the postgres user may be unable to reach."""
    with tempfile.TemporaryDirectory(prefix="tightlink-server-", dir="/tmp") as folder:
        daemon = kind(folder, **options)
        daemon.start()
        try:
            yield daemon
        finally:
            daemon.stop()


@cache
def environment_of(data_dir):
    """The database and broker of one site: its own on the provided servers, and otherwise embedded."""
    if not PROVIDED:
        return EMBEDDED
    with redis.Redis.from_url(REDIS_URL) as counter, psycopg.connect(DATABASE_URL, autocommit=True) as server:
        number = counter.incr("sites")
        server.execute(f"CREATE DATABASE site_{number}")
    return {
        "DATABASE_URL": f"{DATABASE_URL.rpartition('/')[0]}/site_{number}",
        "REDIS_URL": f"{REDIS_URL.rpartition('/')[0]}/{number}",
    }


def run_beside_servers(command):
    with running(Postgres, durable=False) as database, running(Redis) as broker:
        urls = {"TIGHTLINK_TEST_DATABASE_URL": database.url, "TIGHTLINK_TEST_REDIS_URL": broker.url}
        return subprocess.call(command, env=os.environ | urls)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run_beside_servers(sys.argv[1:]))
