"""The cache of installed programs, which all data folders share."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from crosspoll_cli.stack.files import locked
from crosspoll_common.errors import Problem

Progress = Callable[[str], None]


def silent(line: str) -> None:
    """Report no progress."""


def cache_folder() -> Path:
    configured = os.environ.get("CROSSPOLL_CACHE")
    return Path(configured or platformdirs.user_cache_path("crosspoll")).expanduser().resolve()


def cached(name: str, install: Callable[[Path, int], None]) -> Path:
    """Return the cache's folder of this name, after `install(folder, lock)` has once succeeded.

    Conda writes a folder's path into its binaries, so it cannot be filled aside and renamed. A
    marker, written last, tells a whole install from an interrupted one. `install` hands the lock
    to its subprocess, which would otherwise race the next install if this process were killed.
    """
    folder = cache_folder() / name
    marker = folder / ".installed"
    try:
        if marker.exists():
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_name(f"{name}.lock"), wait=True) as lock:
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                install(folder, lock)
                marker.touch()
    except OSError as error:
        raise Problem(
            f"Cannot install into {folder.parent}: {error}. "
            "Set CROSSPOLL_CACHE to a folder that you can write to."
        ) from error
    return folder
