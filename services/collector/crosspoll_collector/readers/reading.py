"""What a reader is asked, what it answers, and the limits that all readers share."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from crosspoll_common.errors import Problem
from crosspoll_events.agenda import CalendarEvent, Review, Task
from crosspoll_events.observations import Fix, Forecast, Message

MAX_BYTES = 32 * 2**20
MAX_TASKS = 5_000


@dataclass(frozen=True)
class Reading:
    kind: str
    """Such as calendar, todo, reviews, conversation, location or weather."""
    name: str = ""
    events: tuple[CalendarEvent, ...] = ()
    tasks: tuple[Task, ...] = ()
    reviews: tuple[Review, ...] = ()
    messages: tuple[Message, ...] = ()
    """The latest, oldest first. Those that are already known are dropped by their ids."""
    fixes: tuple[Fix, ...] = ()
    forecast: Forecast | None = None
    warnings: tuple[str, ...] = ()
    """A sentence for each entry that was skipped."""


@dataclass(frozen=True)
class View:
    """Who is looking, and at which stretch of time."""

    start: datetime
    end: datetime
    zone: ZoneInfo
    me: frozenset[str]

    def overlaps(self, start: datetime, end: datetime) -> bool:
        return start < self.end and (end > self.start or start >= self.start)

    def midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.zone).astimezone(UTC)


def too_large(most_bytes: int = MAX_BYTES) -> Problem:
    return Problem(
        f"The file is too large: the limit is {most_bytes // 2**20} MB. "
        "Export a shorter range of dates, or one calendar at a time."
    )


def task_list(tasks: Iterable[Task]) -> tuple[Task, ...]:
    """Open tasks first, then by due date. Completed ones give way at the limit."""
    never = datetime.max.replace(tzinfo=UTC)
    ordered = sorted(tasks, key=lambda task: (task.completed, task.due or never, task.id))
    return tuple(ordered[:MAX_TASKS])


def too_many_tasks() -> Problem:
    return Problem(f"The list has more than {MAX_TASKS:,} open tasks. Archive some, or split it.")
