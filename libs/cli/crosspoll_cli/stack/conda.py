"""Pinned builds from conda-forge."""

import hashlib
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from crosspoll_cli.stack.cache import Progress, cache_folder, cached, silent
from crosspoll_common.errors import Problem

INSTALLER = Path(__file__).with_name("conda_installer.py")


def conda_program(
    spec: str, program: str, *, alongside: tuple[str, ...] = (), progress: Progress = silent
) -> Path:
    """The path of a program in the package `spec`, installed with the packages `alongside`."""
    specs = (spec, *alongside)

    def install(prefix: Path, lock: int) -> None:
        progress(f"Installing {', '.join(specs)} (first run only)")
        _install(specs, prefix, lock)

    path = cached(_folder_name(specs), install) / "bin" / program
    if not path.exists():
        raise Problem(
            f"{spec} has no program called {program}. "
            f"If it should, delete {path.parents[1]} to have it installed again."
        )
    return path


def _folder_name(specs: tuple[str, ...]) -> str:
    # The cache's own path counts because a copy of the cache elsewhere would point back here.
    identity = (specs, sys.platform, platform.machine(), str(cache_folder()))
    label = re.sub(r"[^\w.]+", "-", specs[0])
    return f"{label}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:8]}"


def _install(specs: tuple[str, ...], prefix: Path, lock: int) -> None:
    channel = os.environ.get("CROSSPOLL_CONDA_CHANNEL") or "conda-forge"
    result = subprocess.run(
        [sys.executable, "-P", INSTALLER, channel, cache_folder() / "downloads", prefix, *specs],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        pass_fds=[lock],
    )
    if result.returncode != 0:
        raise Problem(
            f"Cannot install {', '.join(specs)}. Check the network, or set "
            f"CROSSPOLL_CONDA_CHANNEL to a mirror of conda-forge.\n{result.stderr.strip()}"
        )
