"""The ways in which a service does not take a push. Any other `Problem` is tried again."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from crosspoll_common import clock
from crosspoll_common.errors import Problem

USUAL_PAUSE_SECONDS = 10
LONGEST_PAUSE_SECONDS = 86_400


class Refused(Problem):
    """Trying this push again would not help."""


class Gone(Problem):
    """Nothing more is to be sent, until the channel is paired again."""


class Busy(Problem):
    """The service asks to be left alone for a while."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = min(seconds, LONGEST_PAUSE_SECONDS) if seconds > 0 else 0


def checked(response: httpx.Response, *, gone: Collection[int] = ()) -> httpx.Response:
    """Raises unless it is a success. It never quotes the body, which may echo a secret."""
    status = response.status_code
    said = f"{response.url.host} answered {status}"
    if response.is_success:
        return response
    if status in gone:
        raise Gone(f"{said}: the address no longer exists. Add the channel again.")
    if status == 429 or (status == 503 and "Retry-After" in response.headers):
        raise Busy(f"{said}: it is taking no more for now.", _retry_after(response))
    if status >= 500 or status == 408:
        raise Problem(f"{said}: it is having trouble.")
    if status in (401, 403):
        raise Refused(f"{said}: it does not allow this. Check the channel's token.")
    if status < 400:
        raise Refused(f"{said}, a redirect. Add the channel again with the final address.")
    raise Refused(f"{said}. Check the channel's options.")


def fields_of(response: httpx.Response) -> dict[str, Any]:
    """Its body, if that is a JSON object."""
    with suppress(ValueError, RecursionError):
        if isinstance(body := response.json(), dict):
            return body
    return {}


def _retry_after(response: httpx.Response) -> float:
    asked = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(asked)
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(asked)
        return (until.replace(tzinfo=until.tzinfo or UTC) - clock.now()).total_seconds()
    return USUAL_PAUSE_SECONDS
