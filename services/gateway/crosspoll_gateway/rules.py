"""The gateway decides nothing. It only keeps a projection of users, tokens and watched folders."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_common.rules import Rules, State
from crosspoll_events.accounts import (
    IdentityLinked,
    IdentityUnlinked,
    RoleChanged,
    TokenIssued,
    TokenRevoked,
    UserAdded,
    UserDisabled,
    UserEnabled,
)
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_gateway.folders import projection as folders

USERS = Table("users", ("operator", "disabled_at"), Retention.FOREVER)
TOKENS = Table(
    "tokens", ("scope", "holder", "expires_at", "details", "revoked_at"), Retention.FOREVER
)
IDENTITIES = Table("identities", ("issuer", "subject"), Retention.FOREVER)


class GatewayState(State):
    pass


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case UserAdded():
            yield USERS.put(event.user, operator=data.operator)
        case UserDisabled():
            yield USERS.patch(event.user, disabled_at=event.time)
        case UserEnabled():
            yield USERS.patch(event.user, disabled_at=None)
        case RoleChanged():
            yield USERS.patch(event.user, operator=data.operator)
        case IdentityLinked():
            yield IDENTITIES.put(event.user, issuer=data.issuer, subject=data.subject)
        case IdentityUnlinked():
            yield IDENTITIES.delete(event.user)
        case TokenIssued():
            yield TOKENS.put(
                data.token_hash,
                scope=data.scope,
                holder=data.holder,
                expires_at=data.expires_at,
                details=data.details,
            )
        case TokenRevoked():
            yield TOKENS.patch(data.token_hash, revoked_at=event.time)
    yield from folders.project(event)


RULES = Rules(
    name="gateway",
    state=GatewayState,
    consumes={
        *(UserAdded, UserDisabled, UserEnabled, RoleChanged),
        *(TokenIssued, TokenRevoked, IdentityLinked, IdentityUnlinked),
        *folders.CONSUMES,
    },
    evolve=lambda state, event: None,
    tables=(USERS, TOKENS, IDENTITIES, folders.WATCHES, folders.LEFT_OUT),
    project=project,
)
