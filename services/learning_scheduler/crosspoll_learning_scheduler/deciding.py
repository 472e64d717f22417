"""What starts next. One task runs at a time, and those that were asked for go first."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from crosspoll_events.envelope import Envelope, Event, derived_id
from crosspoll_events.learning import LearningStarted, LearningTask
from crosspoll_events.scheduling import (
    TASKS,
    LearningCameDue,
    LearningPlanned,
    LearningQueued,
    LearningRequested,
    LearningSkipped,
    LearningTimedOut,
    SafeguardsRead,
)
from crosspoll_events.settings import LearningSettings
from crosspoll_learning_scheduler import safeguards
from crosspoll_learning_scheduler.planning import replan
from crosspoll_learning_scheduler.state import LONGEST_RUN, Schedule, is_due

EMITS: set[type[Event]] = {
    LearningPlanned,
    LearningSkipped,
    LearningQueued,
    LearningStarted,
    LearningTimedOut,
}

READING_GOOD_FOR = timedelta(minutes=1)
_OWNERS = {"ingestion": "learning_scheduler", "cleanup": "knowledge"}


def decide(
    schedule: Schedule,
    settings: LearningSettings,
    with_material: Sequence[LearningTask],
    event: Envelope,
    now: datetime,
) -> Iterator[Event]:
    queue, data = dict(schedule.queue), event.data
    if isinstance(data, LearningCameDue) and (timed_out := _timed_out(schedule, now)):
        schedule = schedule.after(timed_out, now)
        yield timed_out
    plan = tuple(replan(schedule.plan, with_material, settings, now))
    if plan != schedule.plan:
        yield LearningPlanned(tasks=plan)
    if isinstance(data, LearningRequested):
        for task in TASKS:
            if task in data.tasks and task not in queue:
                queue[task] = derived_id(event.id, task)
                yield LearningQueued(run_id=queue[task], task=task)
    if schedule.running:
        return
    overdue = tuple(planned.task for planned in plan if planned.due_at <= now)
    if queue:
        task = next(iter(queue))
        yield LearningStarted(run_id=queue[task], task=task, asked=True)
    elif overdue and isinstance(data, SafeguardsRead) and _counts(event, schedule, settings, now):
        skipped = safeguards.skip(schedule, overdue, data, settings, now, seed=event.id)
        yield skipped or LearningStarted(run_id=derived_id(event.id, "run"), task=overdue[0])


def _counts(
    reading: Envelope, schedule: Schedule, settings: LearningSettings, now: datetime
) -> bool:
    """If it is stale, the timer is still due, and asks for another."""
    return now - reading.time < READING_GOOD_FOR and is_due(schedule, settings, now)


def _timed_out(schedule: Schedule, now: datetime) -> LearningTimedOut | None:
    if not (run := schedule.running) or now < run.deadline:
        return None
    problem = (
        f"It did not end within {LONGEST_RUN // timedelta(hours=1)} hours. "
        f"See whether the {_OWNERS.get(run.task, 'analyst')} service runs, and `crosspoll parked`."
    )
    return LearningTimedOut(run_id=run.id, task=run.task, problem=problem)
