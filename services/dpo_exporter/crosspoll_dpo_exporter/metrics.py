"""Whether preference data is written, and what comes of training on it."""

from prometheus_client import Counter

from crosspoll_events import training
from crosspoll_events.envelope import Envelope
from crosspoll_events.refinement import BatchWritten

BATCHES = Counter("crosspoll_preference_batches", "Batches of preference data written.")
TRAININGS = Counter("crosspoll_trainings", "Trainings that started, and their ends.", ["outcome"])
_OUTCOMES = {
    training.TrainingStarted.name: "started",
    training.TrainingCancelled.name: "cancelled",
    training.TrainingFailed.name: "failed",
    training.TwinDeclined.name: "declined",
    training.TwinPromoted.name: "promoted",
}


def observe(event: Envelope) -> None:
    if event.type == BatchWritten.name:
        BATCHES.inc()
    elif outcome := _OUTCOMES.get(event.type):
        TRAININGS.labels(outcome).inc()
