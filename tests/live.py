"""A real `tightlink serve` with real workers, on a free loopback port."""

import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx2
import psycopg

from tests.servers import environment_of

ROOT = Path(__file__).resolve().parent.parent
TIGHTLINK = [sys.executable, "-P", "-m", "tightlink"]


def wait_until(check, seconds=400):
    """The first true result of `check`. The limit only keeps a broken run from hanging."""
    began = time.monotonic()
    while not (result := check()):
        waited = time.monotonic() - began
        assert waited < seconds, "gave up waiting"
        # A long wait means a busy machine, which eager asking would slow further.
        time.sleep(min(0.1 + waited / 50, 1))
    return result


class Site:
    """A running Tightlink at `url`, whose commands take `env`.

    `api` is a client of the site admin "robot", who has no password, so a setup link still works.
    """

    def __init__(self, env, cwd, cleanup):
        checkout = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
        }
        self.env = os.environ | checkout | env
        self.data_dir, self._cleanup, self._cwd = Path(env["TIGHTLINK_DATA_DIR"]), cleanup, cwd

    def command(self, *arguments):
        """Runs `tightlink` on this site, to its end."""
        return subprocess.run(
            [*TIGHTLINK, *arguments], cwd=self._cwd, env=self.env, capture_output=True, text=True
        )

    def client(self, username, *options):
        made = self.command("token", username, *options)
        assert made.returncode == 0, made.stderr
        return self.client_with({"Authorization": f"Token {made.stdout.strip()}"})

    def client_with(self, headers):
        client = httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False)
        return self._cleanup.enter_context(client)

    def sql(self, query, *parameters):
        """The rows of one committed statement on either database, with %s for each parameter."""
        if url := self.env["DATABASE_URL"]:
            with psycopg.connect(url, password=self.env.get("PGPASSWORD")) as database:
                cursor = database.execute(query, parameters)
                return cursor.fetchall() if cursor.description else []
        with closing(
            sqlite3.connect(self.data_dir / "tightlink.sqlite3", 60, isolation_level=None)
        ) as database:
            return database.execute(query.replace("%s", "?"), parameters).fetchall()

    def upload(self, project, what, path, role=None):
        """Posts a file as "kb" or "documents", and returns the job's id."""
        with Path(path).open("rb") as file:
            fields = {"role": role} if role else {}
            response = self.api.post(f"projects/{project}/{what}/", files={"file": file}, data=fields)
        assert response.status_code == 202, response.text
        return response.json()["job"]

    def wait_for_job(self, job, state="done"):
        def ended():
            found = self.api.get(f"jobs/{job}/").json()
            return found["state"] not in ("queued", "running") and found

        found = wait_until(ended)
        assert found["state"] == state, found
        return found

    def download(self, job):
        return self.api.get(self.wait_for_job(job)["download"]).raise_for_status().content

    def next_assignment(self, project, client=None):
        """The next assignment once it is ready, or None when labelling is finished."""

        def settled():
            offer = (client or self.api).post(f"projects/{project}/next/").json()
            return offer["state"] in ("ready", "finished") and offer

        return wait_until(settled)["assignment"]


class Server(Site):
    """`tightlink serve`: on SQLite, or under `.ci/with-servers` on a database and a broker of its own."""

    def __init__(self, data_dir, arguments, env, cwd, cleanup):
        super().__init__({"TIGHTLINK_DATA_DIR": str(data_dir)} | environment_of(data_dir) | env, cwd, cleanup)
        self._arguments = arguments
        self.start(port=0)
        self.api = self.client("robot", "--create-admin")

    def start(self, port):
        command = [*TIGHTLINK, "serve", "--port", str(port), *self._arguments]
        self.process = subprocess.Popen(
            command, cwd=self._cwd, env=self.env, stdout=subprocess.PIPE, text=True
        )
        self._cleanup.enter_context(self.process)
        self._cleanup.callback(self.process.terminate)

        banner = ""
        while "Ctrl-C" not in banner:
            line = self.process.stdout.readline()
            assert line, "the server stopped while starting"
            banner += line
        self.url = re.search(r"http://127\.0\.0\.1:\d+", banner)[0]
        self.setup_link = next(iter(re.findall(r"http://\S+/setup/\S+", banner)), None)


@contextmanager
def serve(data_dir, *arguments, env=None, cwd=ROOT):
    with ExitStack() as cleanup:
        yield Server(data_dir, arguments, env or {}, cwd, cleanup)
