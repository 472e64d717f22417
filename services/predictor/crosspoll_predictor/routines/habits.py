"""A habit says when to expect an action. How well it has been kept is read from the journal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import DAY, HOUR, MINUTE, WEEK, Flags, Ints, faded, weekday

LEAD = 20 * MINUTE
"""How long before its usual time the hour of a timed habit opens."""
OCCASIONS = 20
FEWEST_HITS = 4
LEAST_CONFIDENCE = 0.3
LONGEST_LAPSE = 6 * WEEK
HALF_LIVES = (3, 14)
"""In occasions. The short one notices that a habit has stopped; the long one steadies it."""


class Habit(BaseModel, frozen=True):
    """Timed, with `days` and `at`, or set off by `after`. Names are the journal's keys."""

    id: str = ""
    action: str
    days: tuple[int, ...] = ()
    at: int = 0
    """Seconds after midnight."""
    after: str = ""
    repeats: int = 1

    def is_in(self, history: History) -> bool:
        return self.action in history.numbers and (not self.after or self.after in history.numbers)

    def usual_times(self, start: int, end: int) -> Ints:
        times = np.arange(start + (self.at - start) % DAY, end, DAY)
        is_on = np.zeros(7, dtype=bool)
        is_on[list(self.days)] = True
        return times[is_on[weekday(times)]]

    def triggers(self, history: History) -> Ints:
        """The rows that set it off."""
        rows = np.flatnonzero(history.name == history.numbers[self.after])
        return rows if self.repeats == 1 else rows[history.run[rows] == self.repeats]

    def openings(self, history: History, start: int, end: int) -> Ints:
        """The first moment of each of its hours."""
        if not self.after:
            return self.usual_times(start + LEAD, end + LEAD) - LEAD
        moments = history.end[self.triggers(history)] + 1
        return moments[(start <= moments) & (moments < end)]


@dataclass(frozen=True)
class Record:
    """A habit's settled occasions, oldest first."""

    opens: Ints
    wait: Ints
    hit: Flags

    @classmethod
    def of(cls, habit: Habit, history: History, now: int) -> Self:
        action = history.numbers[habit.action]
        if habit.after:
            rows = habit.triggers(history)
            opens = history.end[rows]
            wait, hit = responses(history, rows, action)
        else:
            opens = habit.openings(history, int(history.clock[0]) - HOUR + 1, now)
            _, wait = history.around(action, opens)
            hit = wait < HOUR
        settled = hit | (opens + HOUR <= now)
        was_heard = opens + HOUR > history.unheard_before.get(habit.action, -np.inf)
        counted = settled & was_heard
        return cls(opens[counted], wait[counted], hit[counted])

    def since(self, clock: int) -> Self:
        first = np.searchsorted(self.opens, clock)
        return type(self)(self.opens[first:], self.wait[first:], self.hit[first:])

    def recent(self) -> Self:
        return self.since(int(self.opens[-OCCASIONS:][0])) if len(self.opens) else self

    @cached_property
    def done_at(self) -> Ints:
        return (self.opens + self.wait)[self.hit]

    @cached_property
    def confidence(self) -> float:
        """Shrunk: a habit is found because it went well, so its record flatters it."""
        ago = np.arange(len(self.hit))[::-1]
        weights = [faded(ago, half_life) for half_life in HALF_LIVES]
        return sum(float((w @ self.hit + 0.6) / (w.sum() + 1.8)) for w in weights) / len(weights)

    @property
    def decay_rate(self) -> float:
        a_day = (len(self.opens) - 1) * DAY / max(int(self.opens[-1] - self.opens[0]), DAY)
        return float(1 - 0.5 ** (a_day / max(HALF_LIVES)))

    def is_alive(self, now: int) -> bool:
        return (
            len(self.done_at) >= FEWEST_HITS
            and now - int(self.done_at[-1]) < LONGEST_LAPSE
            and self.confidence >= LEAST_CONFIDENCE
        )


def responses(history: History, rows: Ints, action: Ints | int) -> tuple[Ints, Flags]:
    """How long after each trigger ended the action came, and whether that answered it.

    An answer belongs to the last trigger before it: a break follows the third pomodoro, though it
    may come within an hour of the second.
    """
    start = history.clock[rows] + 1
    _, wait = history.around(action, start)
    _, again = history.around(history.name[rows], start)
    after_end = start + wait - history.end[rows]
    return after_end, (after_end < HOUR) & (wait <= again)
