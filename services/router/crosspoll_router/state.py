"""What the router knows about one person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from crosspoll_common.rules import State
from crosspoll_events.actions import ActionRequested, Alarm
from crosspoll_events.autonomy import Level
from crosspoll_events.cards import DeliveryRequested, Target
from crosspoll_events.envelope import Origin
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.predictions import Prediction
from crosspoll_events.settings import DEFAULT_SETTINGS, DeliverySettings
from crosspoll_events.tastes import InForce
from crosspoll_events.verdicts import Tier
from crosspoll_router.pushes import Channel

Phase = Literal["showing", "snoozed", "awaiting_approval", "expired"]


# Not models: these two are made or changed at almost every event, and a model is slow at both.
@dataclass(slots=True)
class Card:
    """Once answered or withdrawn it is forgotten. Expired, it stays a while for late answers."""

    id: str
    predictions: tuple[Prediction, ...]
    tier: Tier
    phase: Phase = "awaiting_approval"
    attempt: int = 1
    revision: int = 0
    sent_to: tuple[Target, ...] = ()
    fallbacks: tuple[Target, ...] = ()
    delivered_at: datetime | None = None
    next_step_at: datetime | None = None
    """When the snooze ends, or the next fallback is tried."""
    restyled: str | None = None
    """Its text as it is shown, if that is not its own."""

    @property
    def expires_at(self) -> datetime:
        return max(prediction.expires_at for prediction in self.predictions)


@dataclass(slots=True)
class Outgoing:
    origin: Origin
    request: DeliveryRequested


class Run(BaseModel):
    origin: Origin
    request: ActionRequested
    since: datetime
    card_made_at: datetime


class SetAlarm(BaseModel):
    alarm: Alarm
    unasked: bool


class Correction(BaseModel):
    """A revision or withdrawal can overtake the approval of the prediction that it is about."""

    prediction: Prediction | None = None
    """None if it was withdrawn."""
    expires_at: datetime


class RouterState(State):
    settings: DeliverySettings = DEFAULT_SETTINGS.delivery
    presence: PresenceChanged = PresenceChanged()
    cards: dict[str, Card] = Field(default_factory=dict)
    queue: list[Outgoing] = Field(default_factory=list)
    """Sent one at a time, so that a withdrawal cannot overtake its card."""
    corrections: dict[str, Correction] = Field(default_factory=dict)
    channels: dict[str, Channel] = Field(default_factory=dict)
    timezone: str = DEFAULT_SETTINGS.timezone
    allowed: tuple[str, ...] = ()
    levels: dict[str, Level] = Field(default_factory=dict)
    """The autonomy of each command that has any. To run unasked, it must be allowed too."""
    in_force: InForce = Field(default_factory=InForce)
    restyles: bool = DEFAULT_SETTINGS.preferences.restyle_cards
    runs: dict[str, Run] = Field(default_factory=dict)
    alarms: dict[str, SetAlarm] = Field(default_factory=dict)
    """These two are by the id of the card whose action it is."""

    def card_with(self, prediction_id: str) -> Card | None:
        for card in self.cards.values():
            if any(prediction.id == prediction_id for prediction in card.predictions):
                return card
        return None

    def was_withdrawn(self, prediction_id: str) -> bool:
        correction = self.corrections.get(prediction_id)
        return correction is not None and correction.prediction is None

    def corrected(self, predictions: tuple[Prediction, ...]) -> tuple[Prediction, ...]:
        latest = (
            self.corrections[each.id].prediction if each.id in self.corrections else each
            for each in predictions
        )
        return tuple(prediction for prediction in latest if prediction)
