"""Model calls and their budgets. The worst case is reserved first, and settled after."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Cost

PREDICTIONS, QUESTIONS, LEARNING = "predictions", "questions", "learning"
"""The purposes. Each has a daily budget of its own."""
MONTH = "month"
"""Stands beside the purposes for the budget that they all share."""

SpendLimit = Literal["call", "day", "month"]
AttemptOutcome = Literal[
    "ok",
    "over_budget",
    "not_configured",
    "unpriced",
    "bad_key",
    "no_credit",
    "rejected",
    "rate_limited",
    "unavailable",
    "timeout",
    "refusal",
    "truncated",
    "unparsable",
]
WORTH_ASKING_AGAIN: tuple[AttemptOutcome, ...] = ("ok", "refusal", "truncated", "unparsable")
"""After any other outcome, the same model would fail the next call too, and perhaps as slowly."""


class ModelAttempt(Model):
    """One try of one model in a fallback chain."""

    model: str
    """As `provider:id`."""
    hosted: bool
    outcome: AttemptOutcome
    """`rejected`: the provider would not take the request. `refusal`: the model declined."""
    detail: str = ""
    """A sentence for the person. It never holds a key, the prompt or the answer."""
    repairs: tuple[str, ...] = ()
    """What was stripped to reach the JSON: `fence`, `think` or `prose`."""
    cost: Cost = Cost()
    """The whole reservation, if the call may have been billed and its usage is unknown."""
    milliseconds: int = 0


class SpendRequested(Event):
    """A worker asks for the most that one attempt could cost. It asks the `system` user too."""

    retention = Retention.PREDICTIONS

    reservation_id: str
    job_id: str
    """Shared by the attempts at one piece of work, which count against one cap."""
    purpose: str
    micro_usd: int
    spent_before_micro_usd: int = 0
    """Told to the `system` user if the cap is shared: what the person has spent this month."""


class SpendReserved(Event):
    """The attempt may go ahead. All of it counts as spent until it is settled."""

    retention = Retention.PREDICTIONS

    reservation_id: str
    job_id: str
    purpose: str
    micro_usd: int
    spent_before_micro_usd: int = 0
    """By this ledger, in its month."""


class SpendRefused(Event):
    """The attempt could pass a limit."""

    retention = Retention.PREDICTIONS

    reservation_id: str
    limit: SpendLimit
    explanation: str
    until: AwareDatetime | None = None
    """When the budget starts afresh. Waiting does not help against the cap on one call."""


class SpendSettled(Event):
    """What the attempt really cost."""

    retention = Retention.PREDICTIONS

    reservation_id: str
    purpose: str
    micro_usd: int


class BudgetNearlySpent(Event):
    """Spending reached the alert level. It is said once in each period."""

    retention = Retention.PREDICTIONS

    purpose: str
    limit: SpendLimit
    spent_micro_usd: int
    budget_micro_usd: int
    until: AwareDatetime


def dollars(micro_usd: int) -> str:
    """In cents, with more places only for an amount that needs them."""
    whole, _, fraction = f"{micro_usd / 1e6:.4f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"
