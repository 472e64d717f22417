"""Rules about deadlines."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_events.agenda import Task
from crosspoll_events.frames import ContextFrame
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import clock, past_day
from crosspoll_predictor.candidates import Candidate

GRACE = timedelta(minutes=15)  # To tick it off, and for the list to be read again.
OVERDUE_USEFUL_FOR = timedelta(hours=24)
OVERDUE_IS_NEWS_FOR = timedelta(days=7)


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
        yield _about(task, settings, start, end, f"Due {when}", f"is due {when}")


def task_overdue(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """Said once for each deadline: when it passes, or when its list is added.

    The frame holds only the latest ones. An older one that moves up into it is not news.
    """
    now = frame.timestamp
    added = max((source.first_read_at for source in frame.observations), default=now)
    for task in frame.tasks.overdue:
        if not task.due:
            continue
        when = past_day(task.due, now, settings)
        if task.all_day:
            date = settings.day_of(task.due)
            start = settings.at(date, settings.reminders.tasks_at, days_later=1)
        else:
            start, when = task.due + GRACE, f"{when} at {clock(task.due, settings)}"
        end = min(max(start, now) + OVERDUE_USEFUL_FOR, max(start, added) + OVERDUE_IS_NEWS_FOR)
        yield _about(task, settings, start, end, "Overdue", f"is overdue: it was due on {when}")


def _about(
    task: Task, settings: Settings, start: datetime, end: datetime, heading: str, predicate: str
) -> Candidate:
    assert task.due
    # A day starts at another instant in each zone, but is the same deadline.
    deadline = settings.day_of(task.due) if task.all_day else int(task.due.timestamp())
    return Candidate(
        key=f"{task.id}:{deadline}",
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
