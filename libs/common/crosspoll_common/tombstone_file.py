"""Tombstones kept outside the log, as JSON lines, so that they outlive it.

`crosspoll events export --type user_erased` writes the same format.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import cast

from crosspoll_common.errors import Problem
from crosspoll_events.accounts import UserErased
from crosspoll_events.envelope import Envelope, UnreadableEvent, decode, encode

Tombstone = Envelope[UserErased]


def parse_tombstone(body: bytes) -> Tombstone:
    return cast("Tombstone", decode(UserErased.name, body))


def distinct(tombstones: Iterable[Tombstone]) -> list[Tombstone]:
    """Oldest first."""
    return sorted({each.id: each for each in tombstones}.values(), key=lambda each: each.time)


def read_tombstones(path: Path, *, required: bool = False) -> list[Tombstone]:
    try:
        return [parse_tombstone(line) for line in path.read_bytes().splitlines() if line.strip()]
    except UnreadableEvent:
        raise Problem(
            f"{path} holds something other than tombstones. "
            "`crosspoll events export --type user_erased --out FILE` writes them."
        ) from None
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not required:
            return []
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None


def keep_tombstones(path: Path, tombstones: Iterable[Tombstone]) -> None:
    """Add them to the file, all or nothing. None is ever taken out."""
    kept = distinct(read_tombstones(path))
    if len(together := distinct([*kept, *tombstones])) == len(kept):
        return
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as draft:
            draft.writelines(encode(tombstone) + b"\n" for tombstone in together)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(path)
    except OSError as error:
        raise Problem(f"{path} cannot be written: {error.strerror}.") from None
