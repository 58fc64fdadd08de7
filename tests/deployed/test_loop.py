"""The loop on the services of docker-compose.yml, run as plain processes."""

import json
import os
import signal
import time
import zipfile

import tightlink
from tests.live import wait_until
from tests.servers import needs_servers
from tests.stack import deploy

pytestmark = needs_servers

KB = "id,name,description\ncat,Jaguar,A large wild cat of the Americas\ncar,Jaguar,A maker of luxury cars\n"
POOL = {
    "cat": ["hunts deer in the jungle", "dragged its prey up a tree", "has spotted fur", "feeds its cubs"],
    "car": ["has a V8 engine", "was parked in the garage", "needs new tyres", "sped down the motorway"],
}
TEST = {"cat": ["stalks prey by the river"], "car": ["has leather seats and a new gearbox"]}


def write_documents(path, endings, labelled):
    """A document's id starts with its entity's, which is how the test knows what to answer."""
    documents = [
        {
            "id": f"{entity}/{ending}",
            "text": f"🐆 The Jaguar {ending}.",
            "mentions": [{"start": 6, "end": 12} | ({"entity": entity} if labelled else {})],
        }
        for entity in endings
        for ending in endings[entity]
    ]
    path.write_text("\n".join(map(json.dumps, documents)))
    return path


def export(server, project, kind):
    job = server.api.post(f"projects/{project}/exports/", json={"kind": kind}).json()["job"]
    return server.api.get(server.wait_for_job(job)["download"]).raise_for_status().content


def test_upload_label_curve_and_export_run_on_postgresql_and_redis(tmp_path):
    (tmp_path / "kb.csv").write_text(KB)

    with deploy(tmp_path / "data") as server:
        project = server.api.post("projects/", json={"name": "Jaguars", "budget": 6}).json()["id"]
        for upload in [
            ("kb", tmp_path / "kb.csv"),
            ("documents", write_documents(tmp_path / "test.jsonl", TEST, labelled=True), "test"),
            ("documents", write_documents(tmp_path / "pool.jsonl", POOL, labelled=False)),
        ]:
            server.wait_for_job(server.upload(project, *upload))

        answers = {}
        while assignment := server.next_assignment(project):
            entity = answers[assignment["document"]] = assignment["document"].split("/")[0]
            answer = {"kind": "entity", "entity": entity}
            server.api.put(f"assignments/{assignment['id']}/answer/", json=answer).raise_for_status()
        assert len(answers) == 6

        def final_points():
            points = server.api.get(f"projects/{project}/curve/").json()["points"]
            return [point for point in points if point["labels"] == 6]

        assert wait_until(final_points)[-1]["n"] == 2
        labelled = map(json.loads, export(server, project, "labels").splitlines())
        exported = {document["id"]: document["mentions"][0].get("entity") for document in labelled}
        assert answers.items() <= exported.items()
        (tmp_path / "linker.zip").write_bytes(export(server, project, "linker"))

        assert not list(server.data_dir.glob("*.sqlite3"))
        [[done]] = server.sql("SELECT count(*) FROM jobs_job WHERE state = 'done'")
        # Celery sends a message with LPUSH, and a worker that has received one records that with ZADD.
        commands = server.redis.connect().info("commandstats")
        assert min(commands["cmdstat_lpush"]["calls"], commands["cmdstat_zadd"]["calls"]) >= done >= 7

        server.processes["worker-bulk"].send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, server.processes["worker-bulk"].pid, os.WSTOPPED)
        minute_ago = time.time() - 61
        os.utime(tmp_path / "data/worker-bulk-heartbeat", (minute_ago, minute_ago))
        assert [name for name in server.processes if not server.is_healthy(name)] == ["worker-bulk"]

    assert zipfile.is_zipfile(tmp_path / "linker.zip")
    [link] = tightlink.load(tmp_path / "linker.zip").link("The Jaguar hunts in the jungle.", [(4, 10)])
    assert link.entity == "cat"
