"""Real processes: the server, its Celery workers, and what happens when they are killed."""

import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.app.sample import json_lines
from tests.live import ROOT, serve, wait_until


def have_ended(processes):
    try:
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)
    except psutil.NoSuchProcess:
        return False


def bulk_worker(server):
    return next(child for child in psutil.Process(server.process.pid).children() if "bulk" in child.cmdline())


def test_a_killed_import_runs_again_and_a_killed_server_leaves_no_worker(tmp_path):
    (tmp_path / "worker.py").write_text("raise SystemExit('the user has a worker.py of their own')")
    entities = tmp_path / "entities.jsonl"
    entities.write_bytes(json_lines({"id": str(n), "name": f"Entity {n}"} for n in range(20_000)))
    with serve(tmp_path / "data", cwd=tmp_path) as server:

        def rows_of(attempt):
            query = (
                "SELECT count(*) FROM kb_entity JOIN kb_knowledgebase k ON kb_id = k.id WHERE attempt = %s"
            )
            return server.sql(query, attempt)[0][0]

        project = server.api.post("projects/", json={"name": "Kill", "budget": 1}).json()["id"]
        job = server.upload(project, "kb", entities)
        wait_until(lambda: rows_of(1))
        for task_process in bulk_worker(server).children():
            if "--billiard-fork" in task_process.cmdline():
                task_process.kill()
        wait_until(lambda: rows_of(2))
        bulk_worker(server).kill()

        assert server.wait_for_job(job)["result"]["entities"] == 20_000
        wait_until(lambda: [rows_of(attempt) for attempt in (1, 2, 3)] == [0, 0, 20_000])

        workers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(lambda: have_ended(workers))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_server_stops_cleanly_with_its_workers(tmp_path, stop):
    with serve(tmp_path, "--demo") as server:
        assert "model-written" in server.api.get("projects/").json()[0]["name"]
        workers = psutil.Process(server.process.pid).children(recursive=True)
        server.process.send_signal(stop)
        assert server.process.wait() == 0
        wait_until(lambda: have_ended(workers))


def test_a_busy_port_gives_one_sentence(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "tightlink", "serve", "--port", port, "--data-dir", tmp_path]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode != 0
    assert result.stderr.count("\n") == 1 and f"Port {port} is already in use" in result.stderr
