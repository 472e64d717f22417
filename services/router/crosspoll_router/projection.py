"""One row for each card, and for each prediction that was held back."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.cards import (
    CardClosed,
    CardReceived,
    CardRevised,
    CardSeen,
    CardSnoozed,
    CardWithdrawn,
    DeliveryLapsed,
    DeliveryPublished,
    DeliveryRequested,
)
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed
from crosspoll_router.composing import compose

CARDS = Table(
    "cards",
    (
        "prediction",
        "event_id",
        "correlation_id",
        "stage",
        "tier",
        "merged_into",
        "reason",
        "explanation",
        "channels",
        "delivered_at",
        "received_at",
        "seen_at",
        "snoozed_until",
        "responded_at",
    ),
    Retention.PREDICTIONS,
)
_TOO_LATE = "it was approved, but too late to send; was the host asleep or off?"


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case CardApproved(attempt=1):
            yield CARDS.put(
                data.card_id,
                prediction=compose(data.card_id, data.predictions),
                event_id=event.id,
                correlation_id=event.correlation_id,
                stage="open",
                tier=data.tier,
            )
            for rider in data.predictions[1:]:
                yield CARDS.put(
                    rider.id,
                    prediction=rider,
                    event_id=event.id,
                    correlation_id=event.correlation_id,
                    stage="merged",
                    merged_into=data.card_id,
                )
        case DeliveryRequested(is_fallback=False) if data.delivery.kind == "card":
            channels = [target.channel for target in data.targets]
            yield CARDS.patch(
                data.delivery.card_id,
                stage="open",
                channels=channels,
                snoozed_until=None,
                reason=None,
                explanation=None,
            )
        case DeliveryPublished(interrupts=True):
            yield CARDS.patch(data.card_id, delivered_at=data.at)
        case DeliveryLapsed(interrupts=True):
            yield CARDS.patch(data.card_id, reason="missed", explanation=_TOO_LATE)
        case CardReceived():
            yield CARDS.patch(data.card_id, received_at=event.time)
        case CardSeen():
            yield CARDS.patch(data.card_id, seen_at=event.time)
        case CardClosed():
            responded_at = None if data.outcome == "expired" else event.time
            yield CARDS.patch(
                data.card_id, stage=data.outcome, responded_at=responded_at, snoozed_until=None
            )
        case PredictionHeld(attempt=1) | PredictionSuppressed(attempt=1):
            yield CARDS.put(
                data.prediction.id,
                prediction=data.prediction,
                event_id=event.id,
                correlation_id=event.correlation_id,
                stage="held" if isinstance(data, PredictionHeld) else "suppressed",
                reason=data.reason,
                explanation=data.explanation,
            )
        case PredictionHeld() | PredictionSuppressed():
            yield CARDS.patch(data.prediction.id, reason=data.reason, explanation=data.explanation)
        case CardSnoozed():
            yield CARDS.patch(data.card_id, stage="snoozed", snoozed_until=data.until)
        case CardRevised():
            yield CARDS.patch(data.card_id, prediction=compose(data.card_id, data.predictions))
        case CardWithdrawn():
            yield CARDS.patch(
                data.card_id,
                stage="withdrawn",
                reason="withdrawn",
                explanation="it is no longer true",
                snoozed_until=None,
            )
