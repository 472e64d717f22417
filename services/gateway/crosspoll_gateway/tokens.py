"""Issuing and revoking tokens. Only a token's hash is kept."""

import hashlib
import secrets
from collections.abc import Mapping
from datetime import datetime, timedelta

from crosspoll_common import clock
from crosspoll_common.resources import Resources
from crosspoll_events.accounts import TokenIssued, TokenRevoked
from crosspoll_gateway.inbox import submit, taken_in


def hash_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def expiry(lasts: timedelta | None, not_after: datetime | None) -> datetime | None:
    return min(filter(None, (clock.now() + lasts if lasts else None, not_after)), default=None)


async def issue_token(
    resources: Resources,
    user: str,
    scope: str = "all",
    holder: str = "",
    *,
    lasts: timedelta | None = None,
    not_after: datetime | None = None,
    details: Mapping[str, str] = {},
) -> str:
    """`not_after` is when the token that asks for this one expires."""
    token = f"cp_{secrets.token_urlsafe(32)}"
    issued = TokenIssued(
        token_hash=hash_of(token),
        scope=scope,
        holder=holder,
        expires_at=expiry(lasts, not_after),
        details=dict(details),
    )
    await taken_in(resources, "gateway", user, await submit(resources, user, issued))
    return token


async def revoke_token(resources: Resources, user: str, token_hash: str) -> None:
    revoked = TokenRevoked(token_hash=token_hash)
    await taken_in(resources, "gateway", user, await submit(resources, user, revoked))


async def revoke_tokens(resources: Resources, user: str, scope: str, holder: str) -> None:
    for row in await resources.postgres.fetch(
        """
        SELECT id FROM gateway.tokens
        WHERE (user_id, scope, holder) = ($1, $2, $3) AND revoked_at IS NULL
        """,
        *(user, scope, holder),
    ):
        await revoke_token(resources, user, row["id"])
