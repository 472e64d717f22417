"""The gateway decides nothing. It only keeps a projection of users and their tokens."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_common.rules import Rules, State
from crosspoll_events.accounts import TokenIssued, TokenRevoked, UserAdded
from crosspoll_events.envelope import Envelope, Retention

USERS = Table("users", ("operator",), Retention.FOREVER)
TOKENS = Table("tokens", ("scope", "holder", "revoked_at"), Retention.FOREVER)


class GatewayState(State):
    pass


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case UserAdded():
            yield USERS.put(event.user, operator=data.operator)
        case TokenIssued():
            yield TOKENS.put(data.token_hash, scope=data.scope, holder=data.holder)
        case TokenRevoked():
            yield TOKENS.patch(data.token_hash, revoked_at=event.time)


RULES = Rules(
    name="gateway",
    state=GatewayState,
    consumes={TokenIssued, TokenRevoked, UserAdded},
    evolve=lambda state, event: None,
    tables=(USERS, TOKENS),
    project=project,
)
