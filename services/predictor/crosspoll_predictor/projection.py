"""Every prediction as it was made, whatever became of it."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.predictions import PredictionsMade, PredictionWithdrawn

PREDICTIONS = Table(
    "predictions", ("prediction", "correlation_id", "withdrawn_at"), Retention.PREDICTIONS
)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case PredictionsMade():
            for made in data.predictions:
                yield PREDICTIONS.put(made.id, prediction=made, correlation_id=event.correlation_id)
        case PredictionWithdrawn():
            yield PREDICTIONS.patch(data.prediction_id, withdrawn_at=event.time)
