"""A card's life: how it reaches devices, and what the person does with it."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Prediction

Answer = Literal["accept", "dismiss", "later", "edit"]
Outcome = Literal["accepted", "rejected", "modified", "expired", "auto_executed", "wanted"]
RejectionReason = Literal[
    "not_relevant", "bad_timing", "already_done", "wrong_info", "too_obvious", "never_again"
]
BLAMELESS: tuple[RejectionReason, ...] = ("bad_timing", "already_done")
"""A card that is dismissed for one of these was not wrong in what it said."""
DeliveryKind = Literal["card", "update", "withdraw"]


class Target(Model):
    channel: str
    format: str


class Delivery(Model):
    """What a device receives. It may arrive twice: `cardId` and `revision` identify it."""

    kind: DeliveryKind
    card_id: str
    revision: int
    expires_at: AwareDatetime
    title: str
    body: str
    url: str
    answers: tuple[str, ...]
    """Some of accept, dismiss, later and edit. A device leaves out any that it does not know."""
    confidence: float
    tier: str
    """prominent_card or subtle_suggestion. A device shows any other as the first."""
    based_on: tuple[str, ...]
    channel: str = ""
    format: str = ""
    accept_label: str = "Yes"
    """What the button for `accept` says, such as "Yes, prepare" or "Undo"."""
    urgency: str = "soon"
    takes_note: bool = False
    """It asks for a line of text, which is sent with `edit`."""
    case_id: str = ""
    """If it is a brief, the case that has all of it."""


class DeliveryRequested(Event):
    """A card, an update or a withdrawal is to be published to these channels."""

    retention = Retention.PREDICTIONS

    delivery: Delivery
    attempt: int
    targets: tuple[Target, ...]
    fallbacks: tuple[Target, ...] = ()
    """Where to try next, in order, if no device acknowledges it."""
    is_fallback: bool = False
    earlier_channels: tuple[str, ...] = ()
    """For a fallback, where the card has been already."""
    send_by: AwareDatetime


class DeliveryResult(Model):
    request_id: str
    card_id: str
    attempt: int
    kind: DeliveryKind
    is_fallback: bool = False

    @property
    def interrupts(self) -> bool:
        """This is the delivery that makes the card delivered, and counts against the limits."""
        return self.kind == "card" and not self.is_fallback


class DeliveryPublished(Event, DeliveryResult):
    """It is on the delivery stream."""

    retention = Retention.PREDICTIONS

    at: AwareDatetime


class DeliveryLapsed(Event, DeliveryResult):
    """It was too late to publish, most often because the host was asleep or down."""

    retention = Retention.PREDICTIONS


class RedeliveryRequested(Event):
    """A card that was put off, or not sent in time, asks the rails again."""

    retention = Retention.PREDICTIONS

    prediction: Prediction
    """The whole card as one prediction, under the card's id."""
    attempt: int


class CardReceived(Event):
    """A device took it."""

    retention = Retention.PREDICTIONS

    card_id: str
    channel: str
    unattended: bool = False
    """Nobody may be looking at it, so the next channel is tried all the same."""


class CardSeen(Event):
    """A device showed it to the person."""

    retention = Retention.PREDICTIONS

    card_id: str


class CardQuestioned(Event):
    """The person asked why."""

    retention = Retention.PREDICTIONS

    card_id: str


class CardAnswered(Event):
    """What the person said. The router decides whether it still counts."""

    retention = Retention.PREDICTIONS

    card_id: str
    answer: Answer
    reason: RejectionReason | None = None
    text: str | None = None
    snooze_min: int | None = None
    attempt: int | None = None
    """From a single-use token: it counts only while that delivery is unanswered."""


class CardWanted(Event):
    """The person would have wanted a card that was held back."""

    retention = Retention.PREDICTIONS

    prediction: Prediction


class CardRaised(Event):
    """A service has something of its own to say: a result, a timer, a test or a workflow."""

    retention = Retention.PREDICTIONS

    prediction: Prediction


class CardSnoozed(Event):
    """The person said later."""

    retention = Retention.PREDICTIONS

    card_id: str
    until: AwareDatetime


class CardRevised(Event):
    """What the card says changed."""

    retention = Retention.PREDICTIONS

    card_id: str
    predictions: tuple[Prediction, ...]


class CardRestyled(Event):
    """The card is shown in the person's taste. Its predictions keep their own words."""

    retention = Retention.PREDICTIONS

    card_id: str
    shown: Prediction
    """The whole card as one prediction, with a notice of each taste in its reasoning."""
    preference_ids: tuple[str, ...]
    """None, if it is back in its own words."""


class CardWithdrawn(Event):
    """Nothing that the card says is true any more."""

    retention = Retention.PREDICTIONS

    card_id: str


class CardClosed(Event):
    """The card's outcome. Only `expired` can be followed by another, if an answer comes late."""

    retention = Retention.PREDICTIONS

    card_id: str
    predictions: tuple[Prediction, ...]
    outcome: Outcome
    reason: RejectionReason | None = None
    text: str | None = None
    delivered_at: AwareDatetime | None = None
    """Absent if it expired unsent."""


class RouterWoke(Firing):
    """A card is due to expire, come back or try its next channel."""

    retention = Retention.CONTEXT
