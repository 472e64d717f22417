"""Every prediction as it was made, the activities to learn from, and each call of the twin."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.activities import ActivitiesNoticed, ActivitiesReported
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.predictions import PredictionsMade, PredictionWithdrawn
from crosspoll_events.twin import InferenceEnded

PREDICTIONS = Table(
    "predictions", ("prediction", "correlation_id", "withdrawn_at"), Retention.PREDICTIONS
)
ACTIVITIES = Table("activities", ("happened_at", "activity"), Retention.PATTERNS)
INFERENCES = Table(
    "inferences", ("attempts", "problem", "embedding_problem"), Retention.PREDICTIONS
)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case PredictionsMade():
            for made in data.predictions:
                yield PREDICTIONS.put(made.id, prediction=made, correlation_id=event.correlation_id)
        case PredictionWithdrawn():
            yield PREDICTIONS.patch(data.prediction_id, withdrawn_at=event.time)
        case ActivitiesReported() | ActivitiesNoticed():
            for activity in data.activities:
                yield ACTIVITIES.put(activity.id, happened_at=activity.time, activity=activity)
        case InferenceEnded():
            yield INFERENCES.put(
                event.id,
                attempts=data.attempts,
                problem=data.problem,
                embedding_problem=data.embedding_problem,
            )
