"""The training process, with stand-ins for the program."""

import asyncio
import subprocess
import sys

import psutil
import pytest

from crosspoll_common.errors import Problem
from crosspoll_dpo_exporter import trainer, twin
from crosspoll_dpo_exporter.twin.lesson import Lesson

LESSON = Lesson(base_model="m", epochs=1, threads=1, most=3, training=[], held_out=[], current=None)


def program(monkeypatch, code):
    monkeypatch.setattr(trainer, "PROGRAM", (sys.executable, "-c", code))


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(twin, "EXTRA", ("json", "a_package_that_is_absent"))
    with pytest.raises(Problem, match="make install-train"):
        twin.require_extra("here")


def test_the_service_imports_no_torch():
    code = "import sys, crosspoll_dpo_exporter.wiring; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_a_process_that_dies_is_a_problem_with_a_remedy(monkeypatch):
    program(monkeypatch, "import os; input(); os.kill(os.getpid(), 9)")
    with pytest.raises(Problem, match=r"code -9.*smaller"):
        await trainer.teach(LESSON)


async def test_a_cancelled_training_leaves_no_process(monkeypatch, tmp_path):
    marker = tmp_path / "pid"
    program(
        monkeypatch,
        f"import os, time; os.symlink(str(os.getpid()), {str(marker)!r}); time.sleep(99)",
    )
    teaching = asyncio.create_task(trainer.teach(LESSON))
    while not marker.is_symlink():
        await asyncio.sleep(0.01)

    teaching.cancel()
    await asyncio.wait([teaching])

    assert not psutil.pid_exists(int(marker.readlink().name))
