from prometheus_client import Counter

from crosspoll_events.envelope import Envelope
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.scheduling import LearningSkipped, LearningTimedOut

RUNS = Counter("crosspoll_learning_runs", "Runs that started, and their ends.", ["task", "outcome"])
SKIPS = Counter("crosspoll_learning_skips", "Times that a safeguard held tasks back.", ["reason"])


class Observer:
    """Ingestion's ending is seen twice: as it is decided, and as it comes back from the log."""

    def __init__(self) -> None:
        self._awaited: set[str] = set()

    def __call__(self, event: Envelope) -> None:
        match data := event.data:
            case LearningStarted():
                RUNS.labels(data.task, "started").inc()
            case LearningEnded() if event.id in self._awaited:
                self._awaited.remove(event.id)
            case LearningEnded():
                RUNS.labels(data.task, "failed" if data.problem else "done").inc()
                if data.task == "ingestion":
                    self._awaited.add(event.id)
            case LearningTimedOut():
                RUNS.labels(data.task, "timed_out").inc()
            case LearningSkipped():
                SKIPS.labels(data.reason).inc()
