"""Each verdict, and each interruption. The second is what Redis is reloaded from."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.cards import DeliveryLapsed, DeliveryPublished
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.verdicts import CardApproved, PredictionHeld, PredictionSuppressed
from crosspoll_safety.limits import send_key

VERDICTS = Table(
    "verdicts", ("prediction_ids", "attempt", "verdict", "reason", "checks"), Retention.PREDICTIONS
)
SENDS = Table("sends", ("sent_at",), Retention.PREDICTIONS)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case CardApproved():
            yield VERDICTS.put(
                event.id,
                prediction_ids=[prediction.id for prediction in data.predictions],
                attempt=data.attempt,
                verdict="approved",
                checks=data.checks,
            )
            if not data.predictions[0].is_awaited(event.time):
                yield SENDS.put(send_key(data.card_id, data.attempt), sent_at=data.send_by)
        case PredictionHeld() | PredictionSuppressed():
            yield VERDICTS.put(
                event.id,
                prediction_ids=[data.prediction.id],
                attempt=data.attempt,
                verdict="held" if isinstance(data, PredictionHeld) else "suppressed",
                reason=data.reason,
                checks=data.checks,
            )
        case DeliveryPublished(interrupts=True):
            yield SENDS.patch(send_key(data.card_id, data.attempt), sent_at=data.at)
        case DeliveryLapsed(interrupts=True):
            yield SENDS.patch(send_key(data.card_id, data.attempt), sent_at=None)
