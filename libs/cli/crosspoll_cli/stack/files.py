"""Files that hold secrets, and files that serve as locks."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Replace a file, all or nothing, with one that only its owner can read."""
    draft = path.with_name(f"{path.name}.partial")
    draft.unlink(missing_ok=True)
    with open(draft, "x", encoding="utf-8", opener=_open_private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def locked(path: Path, *, wait: bool) -> Iterator[int]:
    """Hold a lock that the kernel releases however the process ends, and yield its descriptor.

    Without `wait`, a lock that is already held raises BlockingIOError.
    """
    with open(path, "a", opener=_open_private) as file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield file.fileno()


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
