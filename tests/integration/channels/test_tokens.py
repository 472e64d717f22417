from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from crosspoll_common.answer_tokens import Ticket
from crosspoll_common.secrets import Secrets

EXPIRY = datetime(2026, 3, 17, 10, tzinfo=UTC)
IN_TIME = EXPIRY - timedelta(seconds=1)
TICKET = Ticket("ada", "card-1", 2, EXPIRY)
SECRETS = Secrets("a key for tests")


@pytest.mark.parametrize("user", ["a", "ab", "abc", "a" * 40])
def test_a_token_opens_only_whole_and_under_its_own_key(user):
    ticket = replace(TICKET, user=user)
    token = ticket.token(SECRETS)
    assert Ticket.of(token, SECRETS) == ticket
    assert not Ticket.of(token, Secrets("another key"))
    assert not any(Ticket.of(token[:end], SECRETS) for end in range(len(token)))


@pytest.mark.parametrize(
    ("stage", "attempt", "pressed_at", "counts"),
    [
        ("open", 2, IN_TIME, True),
        ("expired", 2, IN_TIME, True),
        ("open", 2, EXPIRY, False),
        ("open", 3, IN_TIME, False),
        ("snoozed", 2, IN_TIME, False),
        ("rejected", 2, IN_TIME, False),
        ("withdrawn", 2, IN_TIME, False),
    ],
)
def test_a_press_counts_if_made_in_time_on_an_unanswered_delivery(
    stage, attempt, pressed_at, counts
):
    assert TICKET.is_good_for({"stage": stage, "attempt": attempt}, pressed_at) == counts
