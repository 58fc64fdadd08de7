"""A web server and workers that share only PostgreSQL, Redis and S3. Each has its own folders."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import boto3
import httpx2
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from modeling.features.cache import VectorCache
from tests.live import TIGHTLINK, Site, wait_until
from tests.servers import Daemon, environment_of, free_port, running

BUCKET, ACCESS_KEY, REGION = "tightlink", "tests", "us-east-1"


class SeaweedFS(Daemon):
    CRASH = signal.SIGKILL

    def __init__(self, folder):
        super().__init__(folder)
        self.url = f"http://127.0.0.1:{self.port}"
        servers = ("master", "volume", "filer")
        self._ports = {f"{name}.port{kind}": free_port() for name in servers for kind in ("", ".grpc")}
        self._ports |= {"s3.port": self.port, "s3.port.grpc": free_port(), "s3.port.iceberg": 0}
        keys = {"accessKey": ACCESS_KEY, "secretKey": self.password}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def command(self):
        options = (
            "-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.ip.bind=127.0.0.1 -s3.config=s3.json "
            "-s3.localSocket=s3.sock -filer.localSocket=filer.sock -master.telemetry=false "
            "-master.volumeSizeLimitMB=256 -volume.max=30 -volume.minFreeSpace=0"
        )
        return [
            "weed",
            "server",
            *options.split(),
            *(f"-{name}={port}" for name, port in self._ports.items()),
        ]

    def client(self):
        keys = {"aws_access_key_id": ACCESS_KEY, "aws_secret_access_key": self.password}
        config = Config(retries={"total_max_attempts": 1}, proxies={})
        return boto3.client("s3", REGION, endpoint_url=self.url, config=config, **keys)

    def connect(self):
        client = self.client()

        def takes_files():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with suppress(BotoCoreError, ClientError):
                if not client.list_buckets()["Buckets"]:
                    client.create_bucket(Bucket=BUCKET)
                return client.put_object(Bucket=BUCKET, Key="another-site", Body=b"x" * 100_000)

        wait_until(takes_files)
        return client

    def keys(self):
        with closing(self.client()) as client:
            return [found["Key"] for found in client.list_objects_v2(Bucket=BUCKET)["Contents"]]


class Host:
    def __init__(self, folder, command, env):
        self.data, self.log, self._command = folder / "data", folder / "log", command
        self.cache = VectorCache(folder / "cache")
        self._env = env | {"TIGHTLINK_DATA_DIR": str(self.data), "TIGHTLINK_CACHE_DIR": str(folder / "cache")}
        self.data.mkdir(parents=True)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self._process = subprocess.Popen(
                self._command, cwd=self.data, env=self._env, stdout=log, stderr=log, process_group=0
            )

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self._process.wait()


class Cluster(Site):
    """`trainer` cannot load the encoder, so it works only with embeddings that the `workers` have stored."""

    def __init__(self, folder, env, cleanup):
        self.s3 = cleanup.enter_context(running(SeaweedFS))
        shared = {
            "TIGHTLINK_DATA_DIR": str(folder / "commands"),
            "TIGHTLINK_SECRET_KEY": self.s3.password,
            "TIGHTLINK_S3_BUCKET": BUCKET,
            "TIGHTLINK_S3_ENDPOINT": self.s3.url,
            "TIGHTLINK_S3_PREFIX": "site",
            "TIGHTLINK_LOG_LEVEL": "INFO",
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": self.s3.password,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        super().__init__(shared | environment_of(folder) | env, folder, cleanup)
        subprocess.run([sys.executable, "-m", "django", "migrate", "-v0"], env=self.env, check=True)

        def host(name, command, **env):
            started = Host(folder / name, command, self.env | env)
            cleanup.callback(started.kill)
            return started

        address, worker = f"127.0.0.1:{free_port()}", [*TIGHTLINK, "worker", "--queues"]
        self.url = f"http://{address}"
        gunicorn = f"-m gunicorn annotator.wsgi --bind {address} --timeout 120 --no-control-socket"
        self.web = host("web", [sys.executable, *gunicorn.split()])
        self.trainer = host("trainer", [*worker, "quick"], HF_HOME=str(folder / "hub"), HF_HUB_OFFLINE="1")
        self.workers = [host(name, [*worker, "bulk,gpu"]) for name in ("first", "second")]
        self.api = self.client("robot", "--create-admin")
        wait_until(self._answers)

    def _answers(self):
        with suppress(httpx2.TransportError):
            return self.api.get("projects/").is_success

    def freeze_in_mid_part(self, kind):
        """Stops a worker while it holds a part, and returns it with the part's id."""

        def held_by(host):
            running = self.sql("SELECT id, holder FROM jobs_job WHERE kind = %s AND state = 'running'", kind)
            return next((job for job, holder in running if (host.data / "running" / holder).exists()), None)

        def frozen():
            for host in filter(held_by, self.workers):
                host.signal(signal.SIGSTOP)
                if part := held_by(host):
                    return host, part
                host.signal(signal.SIGCONT)
            return None

        return wait_until(frozen)
