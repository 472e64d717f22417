"""What the safety rails decided, and why."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Prediction

Tier = Literal["auto_execute", "prominent_card", "subtle_suggestion"]


class Check(Model):
    """One rail's verdict on one prediction."""

    rail: str
    passed: bool
    detail: str


class CardApproved(Event):
    """One interruption, which may say several things."""

    retention = Retention.PREDICTIONS

    card_id: str
    """The id of its first prediction."""
    attempt: int = 1
    """Rises each time the same card asks to be delivered again."""
    predictions: tuple[Prediction, ...]
    tier: Tier
    checks: tuple[Check, ...]
    send_by: AwareDatetime
    """Any later, and the rails must be asked again."""


class PredictionHeld(Event):
    """Not now. It is judged again when the rail would let it through."""

    retention = Retention.PREDICTIONS

    prediction: Prediction
    attempt: int = 1
    reason: str
    explanation: str
    checks: tuple[Check, ...]


class PredictionSuppressed(Event):
    """It will not be sent."""

    retention = Retention.PREDICTIONS

    prediction: Prediction
    attempt: int = 1
    reason: str
    explanation: str
    checks: tuple[Check, ...] = ()


class ReviewScheduled(Event):
    """When what is held will be judged again."""

    retention = Retention.CONTEXT

    at: AwareDatetime


class SafetyWoke(Firing):
    """Something that is held may be allowed now, or is no longer useful."""

    retention = Retention.CONTEXT


class TopicMuted(Event):
    """The person said never again."""

    retention = Retention.FOREVER

    topic_key: str
    title: str
    """Of the card that was answered "never again"."""


class TopicUnmuted(Event):
    """The person undid a mute."""

    retention = Retention.FOREVER

    topic_key: str
