"""Reads a file that a survey found, if it is still that very file."""

import os

from crosspoll_common.errors import Problem
from crosspoll_common.folders import Stamp
from crosspoll_gateway.documents import check_size


class DiskFault(Exception):
    """It is not the file's fault, and may pass."""


def read_settled(path: str, stamp: Stamp) -> bytes | None:
    """None if it has changed since."""
    check_size(stamp.size)
    if os.path.realpath(path) != path:
        return None
    try:
        with open(path, "rb", opener=_without_surprises) as file:
            content = file.read(stamp.size)
            return content if Stamp.of(os.fstat(file.fileno())) == stamp else None
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except PermissionError:
        raise Problem("No permission to read it. Let the server's account read it.") from None
    except OSError as error:
        raise DiskFault(error.strerror) from None


def _without_surprises(path: str, flags: int) -> int:
    """A link or a pipe may have taken its place."""
    return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
