"""Who is calling, and whether they may."""

import asyncio
import base64
import hmac
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from redis import RedisError

from crosspoll_common.checkpoints import read_checkpoints
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import TokenIssued
from crosspoll_events.envelope import Event
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.accounts import OWNER
from crosspoll_gateway.inbox import taken_in
from crosspoll_gateway.tokens import hash_of

CSRF_HEADER = "X-Crosspoll"
CATCHES_UP_WITHIN_SECONDS = 2
RENEWABLE = "renewable"
"""Among a session's details: what began it does not expire, and so could begin another."""

_bearer = HTTPBearer(auto_error=False)

_PERIODS = {60: "a minute", 3_600: "an hour", 86_400: "a day"}
_COUNT_REQUEST = """
    local count = redis.call('INCR', KEYS[1])
    if count == 1 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
    return count
"""


@dataclass(frozen=True)
class Caller:
    user: str
    operator: bool
    resources: Resources
    scope: str = "all"
    holder: str = ""
    token_hash: str = ""
    """Empty for the owner's configured token, which cannot be revoked."""
    details: Mapping[str, str] = field(default_factory=dict)
    expires_at: datetime | None = None

    @property
    def access_ends_at(self) -> datetime | None:
        """None if they can come back for good, though this one session will end."""
        return None if RENEWABLE in self.details else self.expires_at


async def _caller(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller:
    resources: Resources = request.app.state.resources
    token = given.credentials if given else _basic_password(request) or _session(request)
    caller = await holder_of(token, resources) if token else None
    if not caller:
        message = "The token is missing or unknown. Send `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    # By scope, or a plugin that runs away would leave its user no request to revoke it with.
    most = resources.config.requests_per_minute
    await limit_rate(resources, f"requests:{caller.scope}:{caller.user}", most)
    return caller


def allowing(*scopes: str) -> Callable[[Caller], Awaitable[Caller]]:
    """A token for everything, or one with any of these narrower scopes."""

    async def check(caller: Annotated[Caller, Depends(_caller)]) -> Caller:
        if caller.scope not in ("all", *scopes):
            raise HTTPException(403, f"This is a {caller.scope}'s token, which may not do that.")
        return caller

    return check


Signed = Annotated[Caller, Depends(allowing())]
OnDevice = Annotated[Caller, Depends(allowing("device"))]
Proposing = Annotated[Caller, Depends(allowing("plugin"))]
Hooking = Proposing
Pushing = Annotated[Caller, Depends(allowing("source"))]


async def _operator(caller: Signed) -> Caller:
    if not caller.operator:
        raise HTTPException(403, "Only an operator may do that. Use an operator's token.")
    return caller


Operator = Annotated[Caller, Depends(_operator)]


def _basic_password(request: Request) -> str:
    """OwnTracks can send a token only as a password."""
    scheme, _, encoded = request.headers.get("Authorization", "").partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            return base64.b64decode(encoded).decode().partition(":")[2]
    return ""


def session_cookie(resources: Resources) -> str:
    """Browsers share cookies between ports, so each stack's has a name of its own."""
    return f"crosspoll-{resources.log.identity[:8]}"


def is_from_our_page(request: Request) -> bool:
    """Another site can make a browser send the cookie, but not this header: we allow no CORS."""
    is_same_origin = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    return is_same_origin and CSRF_HEADER in request.headers


def _session(request: Request) -> str:
    token = request.cookies.get(session_cookie(request.app.state.resources), "")
    if token and not is_from_our_page(request):
        raise HTTPException(403, f"With a cookie, send the header {CSRF_HEADER} from our own page.")
    return token


async def holder_of(token: str, resources: Resources) -> Caller | None:
    owner_token = resources.config.owner_token.get_secret_value()
    if owner_token and hmac.compare_digest(hash_of(token), hash_of(owner_token)):
        return Caller(OWNER, True, resources)
    if caller := await _look_up(token, resources):
        return caller
    await refuse_to_judge_while_rebuilding(resources, TokenIssued)
    return await _look_up(token, resources)  # A rebuild may have ended since the first look.


async def _look_up(token: str, resources: Resources) -> Caller | None:
    row = await resources.postgres.fetchrow(
        "SELECT * FROM gateway.valid_tokens WHERE id = $1", hash_of(token)
    )
    if row:
        return Caller(
            row["user_id"],
            row["operator"],
            resources,
            row["scope"],
            row["holder"],
            row["id"],
            row["details"],
            row["expires_at"],
        )
    return None


async def refuse_to_judge_while_rebuilding(resources: Resources, kind: type[Event]) -> None:
    """A device that is told its token is unknown gives up, so say so only when it is sure."""
    log, issued = resources.log, partial(event_filter, type_name=kind.name)
    last = await log.last(issued())
    # The token could be in any partition, and each replica rebuilds its own.
    for number, checkpoint in (await read_checkpoints(resources.postgres, "gateway")).items():
        may_be_behind = last and checkpoint < last.sequence
        newest = await log.last(issued(partition=number)) if may_be_behind else None
        if newest and checkpoint < newest.sequence:
            caught_up = False
            with suppress(TimeoutError):  # It may only be a token that was issued a moment ago.
                async with asyncio.timeout(CATCHES_UP_WITHIN_SECONDS):
                    caught_up = await taken_in(resources, "gateway", newest.user, newest.sequence)
            if not caught_up:
                message = "Tokens are still being read from the log. Try again shortly."
                raise HTTPException(503, message)


async def limit_rate(resources: Resources, what: str, most: int, seconds: int = 60) -> None:
    """Count one more of `what`, among all replicas, and refuse if that is too many."""
    count = 0
    with suppress(RedisError, OSError):  # An answer matters more than this limit.
        key = f"crosspoll:{resources.log.identity}:{what}"
        count = await resources.redis.eval(_COUNT_REQUEST, 1, key, str(seconds))
    if count > most:
        period = _PERIODS.get(seconds, f"{seconds} seconds")
        message = f"That is over {most} requests in {period}. Wait, then try again."
        raise HTTPException(429, message, {"Retry-After": str(seconds)})


async def is_still_valid(caller: Caller) -> bool:
    """For a response that outlasts its request."""
    query = "SELECT true FROM gateway.valid_tokens WHERE id = $1"
    return not caller.token_hash or bool(
        await caller.resources.postgres.fetchval(query, caller.token_hash)
    )
