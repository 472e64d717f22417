"""The gateway decides nothing. It only keeps a projection of users and their tokens."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_common.rules import Rules, State
from crosspoll_events.accounts import TokenIssued, UserAdded
from crosspoll_events.envelope import Envelope, Retention

USERS = Table("users", ("operator",), Retention.FOREVER)
TOKENS = Table("tokens", (), Retention.FOREVER)


class GatewayState(State):
    pass


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case UserAdded():
            yield USERS.put(event.user, operator=data.operator)
        case TokenIssued():
            yield TOKENS.put(data.token_hash)


RULES = Rules(
    name="gateway",
    state=GatewayState,
    consumes={TokenIssued, UserAdded},
    evolve=lambda state, event: None,
    tables=(USERS, TOKENS),
    project=project,
)
