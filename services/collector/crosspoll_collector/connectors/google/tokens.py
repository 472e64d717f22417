"""Trades the lasting refresh token for access tokens, and keeps each while it is good."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

import httpx
from pydantic import Field, SecretStr

from crosspoll_collector.connectors import Errand, api
from crosspoll_collector.connectors.google.options import GoogleOptions
from crosspoll_common.errors import Problem

RETRY_PAUSES = (0.25, 1.5)
_MARGIN = timedelta(minutes=2)  # Longer than a read may take.
_PASSING = {
    "server_error",
    "internal_failure",
    "temporarily_unavailable",
    "rateLimitExceeded",
    "userRateLimitExceeded",
}

_kept: dict[bytes, tuple[SecretStr, datetime]] = {}


class Grant(api.Wire):
    access_token: api.Token
    expires_in: int = Field(default=0, ge=0, lt=10**9)
    refresh_token: str = Field(default="", repr=False)
    scope: str = ""


class _Reason(api.Wire):
    reason: str = ""


class _ApiError(api.Wire):
    errors: list[_Reason] = Field(default_factory=list)


class _Refusal(api.Wire):
    error: str | _ApiError = ""
    """The token endpoint gives a word, and the calendar API an object."""


async def access_token(options: GoogleOptions, errand: Errand, *, renew: bool = False) -> str:
    refresh_token, url = options.refresh_token.get_secret_value(), errand.config.google_token_url
    if not refresh_token:
        raise Problem("Google has not been signed in to. Run `crosspoll source add google`.")
    form = options.client | {"grant_type": "refresh_token", "refresh_token": refresh_token}
    key = hashlib.sha256(repr((url, form)).encode()).digest()
    for expired in [other for other, (_, until) in _kept.items() if until <= errand.now]:
        del _kept[expired]
    if renew or key not in _kept:
        grant = granted(await patiently(lambda: api.send(errand.service, "POST", url, data=form)))
        _kept[key] = grant.access_token, errand.now + timedelta(seconds=grant.expires_in) - _MARGIN
    return _kept[key][0].get_secret_value()


def granted(response: httpx.Response) -> Grant:
    if "invalid_grant" in reasons(response):
        raise Problem(
            "Google's consent has expired or was withdrawn. "
            "Add the source again with `crosspoll source add google`."
        )
    if reasons(response) & {"invalid_client", "unauthorized_client", "deleted_client"}:
        raise Problem(
            "Google does not accept the OAuth client. "
            "Check client_id and client_secret, and add the source again."
        )
    if not response.is_success and is_passing(response):
        raise unavailable(response)
    return api.parsed(Grant, response)


async def patiently(ask: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
    for pause in RETRY_PAUSES:
        if not is_passing(response := await ask()):
            return response
        await asyncio.sleep(pause)
    return await ask()


def is_passing(response: httpx.Response) -> bool:
    busy = response.is_server_error or response.status_code in {408, 429}
    return busy or bool(reasons(response) & _PASSING)


def unavailable(response: httpx.Response) -> Problem:
    return Problem(
        f"Google is busy or out of order (HTTP {response.status_code}). Try again later."
    )


def reasons(response: httpx.Response) -> set[str]:
    if response.is_success:
        return set()
    error = api.complaint(_Refusal, response).error
    return {error} if isinstance(error, str) else {found.reason for found in error.errors}
