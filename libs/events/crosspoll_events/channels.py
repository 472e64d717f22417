"""Services that carry a card to a person, such as ntfy, and what became of each push."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.cards import DeliveryKind
from crosspoll_events.envelope import Event, Retention

Carries = Literal["routed", "all", "none"]
PushOutcome = Literal["taken", "failed", "refused", "gone", "lapsed"]


class ChannelPaired(Event):
    """A channel now pushes through a service. It replaces an earlier one of that name."""

    retention = Retention.FOREVER

    channel: str
    kind: str
    """The name of its carrier's entry point."""
    label: str
    """Nothing that would let a reader of the log send to it."""
    sealed_options: str
    trusted: bool = False
    """It may be on a private address."""
    carries: Carries = "routed"
    """`all`: a copy of every card. `none`: it is only there for actions to call."""


class ChannelUnpaired(Event):
    """Nothing more is pushed to it."""

    retention = Retention.FOREVER

    channel: str


class PushEnded(Event):
    """One try at handing a delivery to a channel's service."""

    retention = Retention.PREDICTIONS

    push_id: str
    card_id: str
    channel: str
    kind: DeliveryKind
    outcome: PushOutcome
    """`failed` is tried again, and `refused` is not. `gone` ends the channel until it is paired."""
    problem: str = ""
    retry_at: AwareDatetime | None = None
    """The service asks for nothing more to be sent before then."""
    handle: str = ""
    """The service's own name for the message, by which it can be changed or withdrawn."""
    unattended: bool = False
    """It was taken, but the person will not hear of it now, so the next channel is tried too."""


class TestCardRequested(Event):
    """The person wants to see that cards reach them."""

    __test__ = False  # Despite its name.
    retention = Retention.PREDICTIONS

    card_id: str
    channel: str = ""
    """Where to, if not by the usual route."""
