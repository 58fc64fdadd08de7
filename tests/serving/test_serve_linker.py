import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

from modeling.errors import InputError
from tests.cli.commands import run


def test_a_port_in_use_is_named(served_bundle):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        run("serve-linker", served_bundle, "--port", taken.getsockname()[1])


@pytest.mark.slow
def test_it_answers_many_at_once_offline_and_keeps_the_token_to_itself(served_bundle, tmp_path, monkeypatch):
    for name in "HF_HOME", "TIGHTLINK_DATA_DIR", "TIGHTLINK_CACHE_DIR":
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-m", "tightlink", "serve-linker", served_bundle, "--port=0", "--token=s3cret"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = re.search(r"http://\S+/link", server.stdout.readline())[0]

            def entity(text):
                with urlopen(f"{address}?token=s3cret", json.dumps({"text": text}).encode()) as response:
                    return json.load(response)["links"][0]["entity"]

            with ThreadPoolExecutor(12) as clients:
                assert list(clients.map(entity, ["Paris", "In Zurich"] * 30)) == ["paris", "zurich"] * 30
        finally:
            server.terminate()
        assert "s3cret" not in server.stdout.read()
    assert server.returncode == 0
    assert not list(tmp_path.iterdir())
