"""Finds the gateway that a command should talk to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from crosspoll_cli.folder import Folder
from crosspoll_client import Client, ClientError, Unreachable
from crosspoll_common.errors import Problem


def is_remote() -> bool:
    return bool(os.environ.get("CROSSPOLL_URL"))


@contextmanager
def gateway() -> Iterator[Client]:
    """The one at CROSSPOLL_URL; or else the local stack's, as its owner unless a token is set."""
    folder, url, token = (
        Folder.current(),
        *map(os.environ.get, ("CROSSPOLL_URL", "CROSSPOLL_TOKEN")),
    )
    not_running = f"crosspoll is not running in {folder.path}. Start it with `crosspoll up`."
    if url and not token:
        raise Problem("CROSSPOLL_URL is set, so set CROSSPOLL_TOKEN too.")
    try:
        if not (url or folder.is_running()):
            raise Problem(not_running)
        url, token = url or folder.gateway_url.read_text(), token or folder.owner_token.read_text()
    except PermissionError:
        raise Problem(f"{folder.path} is another user's. Set CROSSPOLL_DATA to your own.") from None
    except OSError:
        raise Problem(not_running) from None
    try:
        with Client(url.strip(), token) as client:
            yield client
    except ClientError as error:
        if isinstance(error, Unreachable) and error.status is None:
            raise Problem(
                f"{error}. Check CROSSPOLL_URL." if is_remote() else not_running
            ) from None
        if error.status == 401:
            raise Problem("That token is unknown here. Check CROSSPOLL_TOKEN.") from None
        raise Problem(str(error)) from None
