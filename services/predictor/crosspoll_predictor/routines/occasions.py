"""When a habit next falls due."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

import numpy as np

from crosspoll_predictor.routines.habits import LEAD, Habit, Record
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import DAY, HOUR, clock_of, instant, when_clock_shows

OPEN_FOR = timedelta(hours=1)
DONE_EARLY = HOUR
"""An action this long before its hour opens has still met the occasion."""


@dataclass(frozen=True)
class Occasion:
    key: str
    opens: datetime
    usual_at: datetime


def coming(
    habit: Habit, record: Record, history: History, now: datetime, zone: tzinfo
) -> list[Occasion]:
    """Those that are open or open within a day, and whose action is still to be done."""
    occasions = (
        _triggered(habit, record, history) if habit.after else _timed(habit, history, now, zone)
    )
    return [each for each in occasions if -OPEN_FOR < each.opens - now <= timedelta(days=1)]


def _timed(habit: Habit, history: History, now: datetime, zone: tzinfo) -> Iterator[Occasion]:
    clock, action = clock_of(now, zone), history.numbers[habit.action]
    for usual in habit.usual_times(clock - 2 * HOUR, clock + DAY + 2 * HOUR).tolist():
        opens = np.array(usual - LEAD)
        if not history.count(action, opens - DONE_EARLY, opens + HOUR):
            usual_at = when_clock_shows(usual, zone)
            key = f"{habit.id}:{instant(usual).date()}"
            yield Occasion(key, usual_at - timedelta(seconds=LEAD), usual_at)


def _triggered(habit: Habit, record: Record, history: History) -> Iterator[Occasion]:
    for row in habit.triggers(history)[-1:].tolist():
        start = history.clock[row]
        is_done = history.count(history.numbers[habit.action], start, history.clock[-1] + 1)
        has_run_on = history.count(history.name[row], start + 1, history.clock[-1] + 1)
        if not (is_done or has_run_on):
            opens = instant(history.utc[row] + history.end[row] - start)
            delay = timedelta(seconds=max(int(np.median(record.wait[record.hit])), 0))
            yield Occasion(f"{habit.id}:{history.utc[row]}", opens, opens + delay)
