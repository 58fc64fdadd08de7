"""The services of docker-compose.yml as plain processes, on a PostgreSQL and a Redis of their own.

Commands, variables and health checks are read from that file and the Dockerfile. Only what a container
would supply is replaced: host names, ports and folders.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import yaml

from tests.live import ROOT, Site, wait_until
from tests.servers import Postgres, Redis, free_port, running

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
STARTED_BY_DEFAULT = [
    name
    for name, service in SERVICES.items()
    if "build" in service and service["restart"] != "no" and "" in service.get("profiles", [""])
]


def _variables(given):
    """Those of the image and of the web service, which the others share."""
    pairs = [pair for line in re.findall("^ENV (.+)", DOCKERFILE, re.MULTILINE) for pair in line.split()]
    variables = dict(pair.split("=", 1) for pair in pairs)
    for name, value in SERVICES["web"]["environment"].items():
        if value is not None:
            variables[name] = re.sub(r"\$\{(\w+):[-?](.*?)\}", lambda m: given.get(m[1], m[2]), value)
    return variables


def command_of(service):
    default = json.loads(re.search("^CMD (.+)", DOCKERFILE, re.MULTILINE)[1])
    return shlex.split(SERVICES[service].get("command", "")) or default


class Stack(Site):
    """`processes` holds each service's. One that ends is started again, as its restart policy says."""

    def __init__(self, folder, env, cleanup):
        self._folder, self._port = Path(folder), free_port()
        self.postgres = cleanup.enter_context(running(Postgres))
        self.redis = cleanup.enter_context(running(Redis))
        self.url = f"http://127.0.0.1:{self._port}"

        variables = _variables({"POSTGRES_PASSWORD": self.postgres.password})
        del variables["HF_HOME"]  # The encoder is downloaded once for all tests.
        variables = {name: re.sub("^/data", str(folder), value) for name, value in variables.items()}
        database = f"@127.0.0.1:{self.postgres.port}/postgres"
        variables["DATABASE_URL"] = variables["DATABASE_URL"].replace("@postgres/tightlink", database)
        variables["REDIS_URL"] = variables["REDIS_URL"].replace("redis://redis:6379/0", self.redis.url)
        self._folder.mkdir(parents=True, exist_ok=True)
        super().__init__(variables | env, self._folder, cleanup)

        self.processes = {}
        self._stopping = threading.Event()
        cleanup.callback(self.down)
        self.up()
        self.api = self.client("robot", "--create-admin")

    def up(self):
        assert self._start("migrate").wait() == 0
        self.processes = {name: self._start(name) for name in STARTED_BY_DEFAULT}
        self._stopping.clear()
        self._watcher = threading.Thread(target=self._restart_the_dead, daemon=True)
        self._watcher.start()
        for name in reversed(STARTED_BY_DEFAULT):  # The workers take longest, and are cheapest to ask.
            wait_until(partial(self.is_healthy, name))

    def down(self):
        """Stops all but PostgreSQL and Redis."""
        if self.processes:
            self._stopping.set()
            self._watcher.join()
        while self.processes:
            kill_group(self.processes.popitem()[1])

    def is_healthy(self, name):
        form, *words = SERVICES[name]["healthcheck"]["test"]
        command = ["sh", "-c", *words] if form == "CMD-SHELL" else words
        env = self.env | {"no_proxy": "*"}
        return subprocess.run(self._here(name, command), env=env, capture_output=True).returncode == 0

    def _here(self, name, command):
        addresses = (re.sub(r"[\d.]+:8000", f"127.0.0.1:{self._port}", word) for word in command)
        return [word.replace("/tmp/", f"{self._folder}/{name}-") for word in addresses]

    def _start(self, name):
        command = self._here(name, command_of(name))
        return subprocess.Popen(command, cwd=self._folder, env=self.env, stdout=sys.stderr, process_group=0)

    def _restart_the_dead(self):
        while not self._stopping.wait(0.2):
            for name, process in self.processes.items():
                if process.poll() is not None:
                    kill_group(process)
                    self.processes[name] = self._start(name)


def kill_group(process):
    """As when its container or its machine stops."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def deploy(folder, env=None):
    """`folder` stands for the volume /data."""
    with ExitStack() as cleanup:
        yield Stack(folder, env or {}, cleanup)
