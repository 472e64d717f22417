"""The distribution works away from the checkout."""

import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.e2e.conftest import ANY_HOUR
from tests.support.stack import COMMAND, Stack

CHECKOUT = Path(__file__).parents[2]


def test_an_installed_wheel_runs_the_main_job(tmp_path):
    def run(*command, cwd=tmp_path):
        return subprocess.run(command, check=True, capture_output=True, text=True, cwd=cwd).stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=CHECKOUT)
    [wheel] = tmp_path.glob("*.whl")
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The dependencies are borrowed. The link to the checkout is not: a .pth is not read in turn.
    [packages] = (tmp_path / "venv/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import crosspoll_router as r; print(r.__file__)")

    command = python.with_name("crosspoll")
    with Stack(tmp_path / "data", "--demo", command=command, **ANY_HOUR) as stack:
        stack.up.wait_for_line("[Demo] Design review starts at")
        stack.run("replay", "--verify")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", COMMAND, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pydantic", "fastapi", "nats", "asyncpg", "icalendar", "httpx"}
