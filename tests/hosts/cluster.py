"""A web server and workers that share only PostgreSQL, Redis and the storage. Each has its own folders."""

import subprocess

from modeling.features.cache import VectorCache
from tests.live import TIGHTLINK, Site
from tests.servers import environment_of, free_port
from tests.stack import command_of, kill_group


class Host:
    def __init__(self, folder, command, env):
        self.data, self.log, self._command = folder / "data", folder / "log", command
        self.cache = VectorCache(folder / "cache")
        self._env = env | {"TIGHTLINK_DATA_DIR": str(self.data), "TIGHTLINK_CACHE_DIR": str(folder / "cache")}
        self.data.mkdir(parents=True)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, cwd=self.data, env=self._env, stdout=log, stderr=log, process_group=0
            )

    def kill(self):
        kill_group(self.process)


class Cluster(Site):
    """`trainer` cannot load the encoder, so it works only with embeddings that the `workers` have stored."""

    def __init__(self, folder, env, cleanup):
        shared = {
            "TIGHTLINK_DATA_DIR": str(folder / "commands"),
            "TIGHTLINK_SECRET_KEY": "the same on every host",
            "TIGHTLINK_LOG_LEVEL": "INFO",
        }
        super().__init__(shared | environment_of(folder) | env, folder, cleanup)
        address, worker = f"127.0.0.1:{free_port()}", [*TIGHTLINK, "worker", "--queues"]
        self.url = f"http://{address}"
        self.api = self.client("robot", "--create-admin")  # It migrates the database too.

        def host(name, command, **env):
            started = Host(folder / name, command, self.env | env)
            cleanup.callback(lambda: print(f"The log of {name}:", started.log.read_text(), sep="\n"))
            cleanup.callback(started.kill)
            return started

        self.web = host("web", [word.replace("0.0.0.0:8000", address) for word in command_of("web")])
        self.trainer = host("trainer", [*worker, "quick"], HF_HOME=str(folder / "hub"), HF_HUB_OFFLINE="1")
        self.workers = [host(name, [*worker, "bulk,gpu"]) for name in ("first", "second")]

    def worker_with(self, held):
        """The one in which a trap has caught a job, and the other."""
        return sorted(self.workers, key=lambda host: host.process.pid != held.process.ppid())
