from prometheus_client import Counter

from crosspoll_events.envelope import Envelope
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.scheduling import LearningSkipped, LearningTimedOut

RUNS = Counter("crosspoll_learning_runs", "Runs that started, and their ends.", ["task", "outcome"])
SKIPS = Counter("crosspoll_learning_skips", "Times that a safeguard held tasks back.", ["reason"])


def observe(event: Envelope) -> None:
    match data := event.data:
        case LearningStarted():
            RUNS.labels(data.task, "started").inc()
        case LearningEnded():
            RUNS.labels(data.task, "failed" if data.problem else "done").inc()
        case LearningTimedOut():
            RUNS.labels(data.task, "timed_out").inc()
        case LearningSkipped():
            SKIPS.labels(data.reason).inc()
