"""Rules about deadlines."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_events.agenda import Task
from crosspoll_events.frames import ContextFrame
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import clock, day, day_and_clock
from crosspoll_predictor.candidates import Candidate

OVERDUE_USEFUL_FOR = timedelta(hours=24)


def task_due(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    for task in frame.tasks.due_soon:
        if not task.due:
            continue
        if task.all_day:
            date = settings.day_of(task.due)
            start = settings.at(date, settings.reminders.tasks_at)
            end, when = settings.at(date, days_later=1), "today"
        else:
            start = task.due - timedelta(minutes=settings.reminders.task_lead_min)
            end, when = task.due, f"at {clock(task.due, settings)}"
        yield _about(task, task.due, start, end, f"Due {when}", f"is due {when}")


def task_overdue(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """Said once for each deadline, however long ago it passed."""
    for task in frame.tasks.overdue:
        if not task.due:
            continue
        if task.all_day:
            start = settings.at(
                settings.day_of(task.due), settings.reminders.tasks_at, days_later=1
            )
            when = day(task.due, settings)
        else:
            start, when = task.due, day_and_clock(task.due, settings)
        end = max(start, frame.timestamp) + OVERDUE_USEFUL_FOR
        yield _about(task, task.due, start, end, "Overdue", f"is overdue: it was due on {when}")


def _about(
    task: Task, due: datetime, start: datetime, end: datetime, heading: str, predicate: str
) -> Candidate:
    return Candidate(
        key=f"{task.id}:{due.timestamp():.0f}",
        topic=f"task:{task.id}",
        not_before=start,
        expires_at=end,
        title=f"{heading}: {task.title}",
        text=f"“{task.title}” {predicate}.",
        reasoning="It has a deadline, and is not done.",
        based_on=("tasks",),
        category="task",
        merge_key="tasks",
    )
