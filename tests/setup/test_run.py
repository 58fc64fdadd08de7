"""`./run` in a copy of the checkout whose .venv holds a Python that only notes what it is asked."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NOTING_PYTHON = """#!/bin/sh
shift 2
if [ "$1" != pip ]; then echo "$(pwd -P) $*"; exit 3; fi
echo "$*" | tee -a "$PIP_LOG"
! echo "$*" | grep -Eq -e "$PIP_FAILS_ON"
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in for Python is a shell script")


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        for name in ("run", "pyproject.toml", "requirements.txt", "requirements-dev.txt"):
            shutil.copy(ROOT / name, folder)
        self.programs = folder / ".venv/bin"
        self.programs.mkdir(parents=True)
        self.add_program("python", NOTING_PYTHON)
        self.add_program("nvidia-smi", "#!/bin/sh\nexit 1")

    def add_program(self, name, script):
        (self.programs / name).write_text(script)
        (self.programs / name).chmod(0o755)

    def run(self, *arguments, failing="never"):
        """The finished process, and what pip was asked to install."""
        log = self.folder / "pip.log"
        log.write_text("")
        env = {"PATH": f"{self.programs}:{os.defpath}", "PIP_LOG": str(log), "PIP_FAILS_ON": failing}
        command = [sys.executable, self.folder / "run", *arguments]
        process = subprocess.run(command, cwd="/", env=os.environ | env, capture_output=True, text=True)
        return process, [line for line in log.read_text().splitlines() if " install " in line]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "handed_over"),
    [
        ([], "tightlink serve --demo --open"),
        (["--port", "9000"], "tightlink serve --demo --open --port 9000"),
        (["--help"], "tightlink --help"),
        (["link", "a", "b"], "tightlink link a b"),
    ],
)
def test_the_command_gets_the_callers_folder_output_and_status(checkout, arguments, handed_over):
    process, _ = checkout.run(*arguments)
    assert (process.stdout, process.returncode) == (f"/ {handed_over}\n", 3)


def test_only_tests_need_the_development_tools(checkout):
    assert "requirements.txt" in checkout.run()[1][-1]
    process, installs = checkout.run("test", "-x")
    assert "requirements-dev.txt" in installs[-1]
    assert process.stdout == f"{checkout.folder} pytest -x\n"
    assert checkout.run()[1] == checkout.run("test")[1] == []


def test_it_installs_again_only_after_a_change_or_a_failure(checkout):
    process, _ = checkout.run(failing="--editable")
    assert (process.stdout, process.returncode) == ("", 1)
    assert checkout.run()[1]
    assert not checkout.run()[1]
    with (checkout.folder / "requirements.txt").open("a") as requirements:
        requirements.write("six==1.17.0\n")
    assert checkout.run()[1]


def test_without_a_gpu_it_tries_the_cpu_index_and_goes_on_if_that_fails(checkout):
    process, installs = checkout.run(failing="--no-index|--index-url")
    assert "--index-url" in installs[-2]
    assert "--editable" in installs[-1]
    assert process.returncode == 3


def test_with_a_gpu_it_takes_the_ordinary_build(checkout):
    checkout.add_program("nvidia-smi", "#!/bin/sh\necho GPU 0")
    [install] = checkout.run()[1]
    assert "--editable" in install
