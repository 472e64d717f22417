"""What ran, what is next, and what was skipped."""

from collections.abc import Iterator

from crosspoll_common.projection import Change, Table
from crosspoll_events.envelope import Envelope
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.scheduling import (
    LearningPlanned,
    LearningQueued,
    LearningSkipped,
    LearningTimedOut,
)

PLANS = Table("plans", ("tasks",), LearningPlanned.retention)
RUNS = Table(
    "runs",
    ("task", "asked", "status", "ended_at", "changes", "note", "problem"),
    LearningStarted.retention,
)
SKIPS = Table("skips", ("reason", "explanation", "times", "retry_at"), LearningSkipped.retention)
TABLES = (PLANS, RUNS, SKIPS)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case LearningPlanned():
            yield PLANS.put("plan", tasks=data.tasks)
        case LearningSkipped():
            for task in data.tasks:
                yield SKIPS.put(task, **{name: getattr(data, name) for name in SKIPS.columns})
        case LearningQueued():
            yield RUNS.put(data.run_id, task=data.task, asked=True, status="waiting")
        case LearningStarted():
            yield RUNS.put(data.run_id, task=data.task, asked=data.asked, status="running")
            yield SKIPS.delete(data.task)
        case LearningEnded():
            yield RUNS.patch(
                data.run_id,
                status="failed" if data.problem else "done",
                ended_at=event.time,
                changes=data.changes,
                note=data.note,
                problem=data.problem,
            )
        case LearningTimedOut():
            yield RUNS.patch(
                data.run_id, status="failed", ended_at=event.time, problem=data.problem
            )
