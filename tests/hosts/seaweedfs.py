"""A real S3-compatible server, on free loopback ports."""

import json
import signal
from contextlib import closing, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.live import wait_until
from tests.servers import Daemon, free_port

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

    @property
    def env(self):
        """For a site that keeps its files here, beside another site's."""
        return {
            "TIGHTLINK_S3_BUCKET": BUCKET,
            "TIGHTLINK_S3_ENDPOINT": self.url,
            "TIGHTLINK_S3_PREFIX": "site",
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": self.password,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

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
