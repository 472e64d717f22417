"""Whether learning runs, and what holds it back."""

import structlog
from prometheus_client import Counter

from crosspoll_events.envelope import Envelope
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.scheduling import LearningSkipped, LearningTimedOut

logger = structlog.get_logger()

RUNS = Counter("crosspoll_learning_runs", "Runs that started, and their ends.", ["task", "outcome"])
SKIPS = Counter("crosspoll_learning_skips", "Times that a safeguard held tasks back.", ["reason"])


def observe(event: Envelope) -> None:
    match data := event.data:
        case LearningStarted():
            _note(event, data.task, "started")
        case LearningEnded():
            _note(event, data.task, "failed" if data.problem else "done")
        case LearningTimedOut():
            _note(event, data.task, "timed_out")
        case LearningSkipped():
            SKIPS.labels(data.reason).inc()


def _note(event: Envelope, task: str, outcome: str) -> None:
    RUNS.labels(task, outcome).inc()
    logger.info("a run of learning", user=event.user, task=task, outcome=outcome)
