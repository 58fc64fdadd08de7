"""A real `tightlink serve` with real workers, on a free loopback port."""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2

ROOT = Path(__file__).resolve().parent.parent


def wait_until(check, seconds=180):
    """The first true result of `check`. The limit only keeps a broken run from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Server:
    """`api` is a client of the site admin "robot", who has no password, so `setup_link` still works."""

    def __init__(self, data_dir, arguments, env, cwd, cleanup):
        self.data_dir, self._cleanup, self._cwd = data_dir, cleanup, cwd
        self._env = os.environ | {"TIGHTLINK_DATA_DIR": str(data_dir), "PYTHONPATH": str(ROOT)} | env
        self._env.pop("DJANGO_SETTINGS_MODULE", None)
        self.process = self._start("serve", "--port", "0", *arguments)
        cleanup.enter_context(self.process)
        cleanup.callback(self.process.terminate)

        banner = ""
        while "Ctrl-C" not in banner:
            line = self.process.stdout.readline()
            assert line, "the server stopped while starting"
            banner += line
        self.url = re.search(r"http://127\.0\.0\.1:\d+", banner)[0]
        self.setup_link = next(iter(re.findall(r"http://\S+/setup/\S+", banner)), None)
        self.api = self.client("robot", "--create-admin")

    def _start(self, *arguments):
        command = [sys.executable, "-P", "-m", "tightlink", *arguments]
        return subprocess.Popen(command, cwd=self._cwd, env=self._env, stdout=subprocess.PIPE, text=True)

    def client(self, username, *options):
        token, _ = self._start("token", username, *options).communicate()
        headers = {"Authorization": f"Token {token.strip()}"}
        client = httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False)
        return self._cleanup.enter_context(client)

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

    def next_assignment(self, project, client=None):
        """The next assignment once it is ready, or None when labelling is finished."""

        def settled():
            offer = (client or self.api).post(f"projects/{project}/next/").json()
            return offer["state"] in ("ready", "finished") and offer

        return wait_until(settled)["assignment"]


@contextmanager
def serve(data_dir, *arguments, env=None, cwd=ROOT):
    with ExitStack() as cleanup:
        yield Server(data_dir, arguments, env or {}, cwd, cleanup)
