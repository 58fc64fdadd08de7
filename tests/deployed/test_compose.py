"""docker-compose.yml as Compose itself reads it. That needs no Docker engine."""

import json
import os
import re
import subprocess

import pytest

from tests.live import ROOT
from tests.stack import DOCKERFILE, STARTED_BY_DEFAULT
from worker.process import NICENESS

# Version 1 spells its name otherwise, and lists the services of every profile.
pytestmark = pytest.mark.skipif(
    "Docker Compose" not in subprocess.getoutput("docker-compose version"),
    reason="needs docker-compose 2 or later",
)
PASSWORD = "p@ss:w/rd #1"


def config(*options, **variables):
    command = ["docker-compose", "--env-file", os.devnull, *options, "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def services(*options, **variables):
    result = config(*options, POSTGRES_PASSWORD=PASSWORD, **variables)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def test_the_gpu_profile_puts_a_worker_with_a_gpu_in_place_of_the_one_without():
    usual, with_gpu = services(), services("--profile", "gpu")
    assert usual.keys() == {"migrate", "postgres", "redis", *STARTED_BY_DEFAULT}
    assert (usual.keys() - with_gpu.keys(), with_gpu.keys() - usual.keys()) == (
        {"worker-cpu"},
        {"worker-gpu"},
    )
    assert with_gpu["worker-gpu"]["command"] == usual["worker-cpu"]["command"]
    [device] = with_gpu["worker-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert (device["driver"], device["capabilities"]) == ("nvidia", ["gpu"])


@pytest.mark.parametrize("profile", ["cpu", "gpu"])
def test_containers_yield_the_processor_in_the_order_that_plain_processes_do(profile):
    workers = [found for name, found in services("--profile", profile).items() if name.startswith("worker")]
    shares = {worker["command"][3]: worker["cpu_shares"] for worker in workers}
    assert sorted(shares, key=shares.get, reverse=True) == sorted(NICENESS, key=NICENESS.get)
    assert max(shares.values()) < 1024


def test_secrets_come_from_the_environment_and_have_no_default():
    refused = config()
    assert refused.returncode and "set POSTGRES_PASSWORD" in refused.stderr
    found = services(TIGHTLINK_SECRET_KEY="key")
    assert found["postgres"]["environment"]["POSTGRES_PASSWORD"] == PASSWORD
    for name in STARTED_BY_DEFAULT:
        assert (
            found[name]["environment"].items()
            >= {"PGPASSWORD": PASSWORD, "TIGHTLINK_SECRET_KEY": "key"}.items()
        )


def test_every_service_is_checked_waits_for_the_migrations_and_is_closed_to_the_network():
    found = services()
    assert [name for name, service in found.items() if "healthcheck" not in service] == ["migrate"]
    for name in STARTED_BY_DEFAULT:
        assert found[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    published = [
        (name, port["host_ip"]) for name, service in found.items() for port in service.get("ports", ())
    ]
    assert published == [("web", "127.0.0.1")]
    assert re.findall("^USER (.+)", DOCKERFILE, re.MULTILINE) == ["tightlink"]
