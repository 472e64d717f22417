"""When each task is next due."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from crosspoll_events.learning import LearningTask
from crosspoll_events.scheduling import TASKS, PlannedTask, hours_between
from crosspoll_events.settings import LearningSettings
from crosspoll_learning_scheduler.state import Schedule

FIRST_INGESTION = timedelta(hours=1)
FIRST_RETRY = timedelta(minutes=15)
_MOST_DOUBLINGS = 16  # Which is over a year, the longest interval.


def with_material(schedule: Schedule, has_topics: bool) -> list[LearningTask]:
    """The tasks that have something to learn from."""
    has = {"ingestion": has_topics, "cleanup": has_topics or schedule.has_documents}
    return [task for task in TASKS if has.get(task, schedule.last_case_at is not None)]


def replan(
    plan: Collection[PlannedTask],
    tasks: Collection[LearningTask],
    settings: LearningSettings,
    now: datetime,
) -> Iterator[PlannedTask]:
    """An interval counts from the end of the last run, so runs that were missed become one."""
    known = {planned.task: planned for planned in plan}
    for task in tasks:
        planned = known.get(task) or PlannedTask(task=task, since=now, due_at=now)
        yield planned.model_copy(update={"due_at": planned.since + _wait(planned, settings)})


def _wait(planned: PlannedTask, settings: LearningSettings) -> timedelta:
    interval = timedelta(hours=hours_between(planned.task, settings))
    if planned.failures:
        return min(interval, FIRST_RETRY * (1 << min(planned.failures - 1, _MOST_DOUBLINGS)))
    if planned.task == "ingestion" and not planned.has_run:
        return FIRST_INGESTION
    return interval
