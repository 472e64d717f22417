"""Users and tokens, as the gateway's projection shows them."""

from crosspoll_client.people import Account, Token
from crosspoll_common.resources import Resources

SHORT_ID = 10

_IN_FORCE = "revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())"


def short_id(token_hash: str) -> str:
    return token_hash[:SHORT_ID]


async def everyone(resources: Resources) -> list[Account]:
    rows = await resources.postgres.fetch(
        f"""
        SELECT user_id AS name, operator, time AS added_at, disabled_at,
               (SELECT count(*) FROM gateway.tokens
                WHERE tokens.user_id = users.user_id AND {_IN_FORCE}) AS tokens
        FROM gateway.users ORDER BY user_id
        """
    )
    return [Account.model_validate(dict(row)) for row in rows]


async def tokens_by_hash(resources: Resources, user: str) -> dict[str, Token]:
    """Those that are neither revoked nor expired, oldest first."""
    rows = await resources.postgres.fetch(
        f"SELECT * FROM gateway.tokens WHERE user_id = $1 AND {_IN_FORCE} ORDER BY time", user
    )
    return {
        row["id"]: Token(
            id=short_id(row["id"]),
            name=row["holder"],
            scope=row["scope"],
            issued_at=row["time"],
            expires_at=row["expires_at"],
        )
        for row in rows
    }


async def tokens_of(resources: Resources, user: str) -> list[Token]:
    return list((await tokens_by_hash(resources, user)).values())
