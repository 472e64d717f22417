"""One row for each card, and for each prediction that was held back."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from crosspoll_common.projection import Change, Table
from crosspoll_events.actions import ActionConcluded, ActionRequested
from crosspoll_events.cards import (
    CardClosed,
    CardReceived,
    CardRestyled,
    CardRevised,
    CardSeen,
    CardSnoozed,
    CardWanted,
    CardWithdrawn,
    DeliveryLapsed,
    DeliveryPublished,
    DeliveryRequested,
)
from crosspoll_events.channels import PushEnded
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.predictions import BRIEF, Prediction, PredictionWithdrawn
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed
from crosspoll_router.composing import compose

CARDS = Table(
    "cards",
    (
        "prediction",
        "made_at",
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
        "attempt",
        "push_problem",
        "wanted_at",
        "result",
    ),
    Retention.PREDICTIONS,
)
_TOO_LATE = "it was approved, but too late to send; was the host asleep or off?"


def _approved(event: Envelope[CardApproved]) -> Iterator[Change]:
    data = event.data
    if data.attempt == 1:
        whole = compose(data.card_id, data.predictions)
        yield _new_row(event, whole, stage="open", tier=data.tier)
        for rider in data.predictions[1:]:
            yield _new_row(event, rider, stage="merged", merged_into=data.card_id)


def _held_back(event: Envelope[PredictionHeld | PredictionSuppressed]) -> Iterator[Change]:
    data = event.data
    why = {"reason": data.reason, "explanation": data.explanation}
    if data.reason == "withdrawn" and data.prediction.rule == BRIEF:
        return
    if data.attempt == 1:
        stage = "held" if isinstance(data, PredictionHeld) else "suppressed"
        yield _new_row(event, data.prediction, stage=stage, **why)
    else:
        yield CARDS.patch(data.prediction.id, **why)


def _requested(event: Envelope[DeliveryRequested]) -> Iterator[Change]:
    data = event.data
    channels = [*data.earlier_channels, *(target.channel for target in data.targets)]
    if data.is_fallback:
        yield CARDS.patch(data.delivery.card_id, channels=channels)
    elif data.delivery.kind == "card":
        yield CARDS.patch(
            data.delivery.card_id,
            stage="open",
            attempt=data.attempt,
            channels=channels,
            snoozed_until=None,
            reason=None,
            explanation=None,
        )


def _published(event: Envelope[DeliveryPublished]) -> Iterator[Change]:
    if event.data.interrupts:
        yield CARDS.patch(event.data.card_id, delivered_at=event.data.at)


def _lapsed(event: Envelope[DeliveryLapsed]) -> Iterator[Change]:
    if event.data.interrupts:
        yield CARDS.patch(event.data.card_id, reason="missed", explanation=_TOO_LATE)


def _received(event: Envelope[CardReceived]) -> Iterator[Change]:
    if not event.data.unattended:
        yield CARDS.patch(event.data.card_id, received_at=event.time)


def _seen(event: Envelope[CardSeen]) -> Iterator[Change]:
    yield CARDS.patch(event.data.card_id, seen_at=event.time)


def _snoozed(event: Envelope[CardSnoozed]) -> Iterator[Change]:
    yield CARDS.patch(event.data.card_id, stage="snoozed", snoozed_until=event.data.until)


def _revised(event: Envelope[CardRevised]) -> Iterator[Change]:
    data = event.data
    yield CARDS.patch(data.card_id, prediction=compose(data.card_id, data.predictions))


def _restyled(event: Envelope[CardRestyled]) -> Iterator[Change]:
    yield CARDS.patch(event.data.card_id, prediction=event.data.shown)


def _withdrawn(event: Envelope[CardWithdrawn]) -> Iterator[Change]:
    yield CARDS.patch(
        event.data.card_id,
        stage="withdrawn",
        reason="withdrawn",
        explanation="it is no longer true",
        snoozed_until=None,
    )


def _taken_back(event: Envelope[PredictionWithdrawn]) -> Iterator[Change]:
    """A brief is taken back only when its case is deleted, and its card is a copy of that."""
    if event.data.occurrence_key.startswith(f"{BRIEF}:"):
        yield CARDS.delete(event.data.prediction_id)


def _closed(event: Envelope[CardClosed]) -> Iterator[Change]:
    data = event.data
    responded_at = None if data.outcome == "expired" else event.time
    yield CARDS.patch(
        data.card_id, stage=data.outcome, responded_at=responded_at, snoozed_until=None
    )
    if data.outcome == "auto_executed":  # Its announcement is what goes to a device.
        yield CARDS.patch(data.card_id, delivered_at=event.time, received_at=event.time)


def _pushed(event: Envelope[PushEnded]) -> Iterator[Change]:
    data = event.data
    if data.kind == "card" and data.outcome == "taken":
        yield CARDS.patch(data.card_id, received_at=event.time, push_problem=None)
    elif data.kind == "card" and data.outcome != "lapsed":  # That would hide why it was late.
        yield CARDS.patch(data.card_id, push_problem=f"{data.channel}: {data.problem}")


def _wanted(event: Envelope[CardWanted]) -> Iterator[Change]:
    yield CARDS.patch(event.data.prediction.id, wanted_at=event.time)


def _running(event: Envelope[ActionRequested]) -> Iterator[Change]:
    yield CARDS.patch(event.data.card_id, result={"outcome": "running"})


def _ran(event: Envelope[ActionConcluded]) -> Iterator[Change]:
    data = event.data
    yield CARDS.patch(data.card_id, result={"outcome": data.outcome, "report": data.report})


def _new_row(event: Envelope, prediction: Prediction, **columns: object) -> Change:
    return CARDS.put(
        prediction.id,
        prediction=prediction,
        made_at=prediction.timestamp,
        event_id=event.id,
        correlation_id=event.correlation_id,
        **columns,
    )


# A table, not a `match`, which would try each case in turn for every event of a rebuild.
_CHANGES: dict[str, Callable[[Envelope[Any]], Iterable[Change]]] = {
    CardApproved.name: _approved,
    PredictionHeld.name: _held_back,
    PredictionSuppressed.name: _held_back,
    DeliveryRequested.name: _requested,
    DeliveryPublished.name: _published,
    DeliveryLapsed.name: _lapsed,
    CardReceived.name: _received,
    CardSeen.name: _seen,
    CardSnoozed.name: _snoozed,
    CardRevised.name: _revised,
    CardRestyled.name: _restyled,
    CardWithdrawn.name: _withdrawn,
    PredictionWithdrawn.name: _taken_back,
    CardClosed.name: _closed,
    CardWanted.name: _wanted,
    PushEnded.name: _pushed,
    ActionRequested.name: _running,
    ActionConcluded.name: _ran,
}


def project(event: Envelope) -> Iterable[Change]:
    changes = _CHANGES.get(event.type)
    return changes(event) if changes else ()
