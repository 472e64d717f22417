"""Tokens that answer one delivery of one card, for buttons that cannot sign in.

Nothing is stored. A token is spent when its card leaves the attempt that it was made for.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal, Self

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_events.cards import CardAnswered
from crosspoll_events.envelope import Envelope, Origin, derived_id, new_input

Button = Literal["accept", "dismiss", "later"]

# No user can have this name, so nothing else that is sealed can pass for a token.
_PURPOSE = "answer token"


@dataclass(frozen=True)
class Ticket:
    """What a token holds, which whoever carries it can neither read nor change."""

    user: str
    card_id: str
    attempt: int
    expires_at: datetime

    def token(self, secrets: Secrets) -> str:
        text = f"{self.user} {self.card_id} {self.attempt} {self.expires_at.timestamp():.0f}"
        return secrets.seal(text, _PURPOSE).rstrip("=")  # A chat would end the link before those.

    @classmethod
    def of(cls, token: str, secrets: Secrets) -> Self | None:
        try:
            user, card_id, attempt, expiry = secrets.open(f"{token}==", _PURPOSE).split()
        except Problem:
            return None
        return cls(user, card_id, int(attempt), datetime.fromtimestamp(int(expiry), UTC))

    def is_good_for(self, card: Mapping[str, Any], pressed_at: datetime) -> bool:
        """`card` is its row of `router.cards_v1`, which may have expired since the press."""
        unanswered = card["stage"] in ("open", "expired") and card["attempt"] == self.attempt
        return unanswered and pressed_at < self.expires_at

    def answer(
        self, button: Button, card: Mapping[str, Any], source: str, note: str | None = None
    ) -> Envelope:
        """Every use of a ticket has one id, so of two that race the log keeps the first."""
        answered = CardAnswered(
            card_id=self.card_id, answer=button, text=note, attempt=self.attempt
        )
        chain = Origin(id=card["event_id"], correlation_id=card["correlation_id"])
        event = new_input(answered, user=self.user, time=clock.now(), source=source, after=chain)
        once = derived_id(_PURPOSE, self.user, self.card_id, self.attempt)
        return event.model_copy(update={"id": once})


def answer_url(config: Config, token: str) -> str:
    """Empty if the gateway has no public address."""
    return config.public_url and f"{config.public_url.rstrip('/')}/v1/answers/{token}"
