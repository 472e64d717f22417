"""Learns when a person works."""

from collections import Counter
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from pydantic import BaseModel, Field

DAYS_KEPT = 40
DAYS_THAT_SHOW_A_HABIT = 5
SPAN_THAT_SHOWS_A_WEEK = timedelta(days=14)
SHORTEST_DAY_MINUTES = 120
_LAST_MINUTE = 24 * 60 - 15

Spans = dict[date, tuple[int, int]]
"""For each day, its first and last minute."""


class WorkHours(NamedTuple):
    start: str = "09:00"
    end: str = "17:00"
    weekdays: tuple[int, ...] = (0, 1, 2, 3, 4)


class WorkDays(BaseModel):
    worked: Spans = Field(default_factory=dict)
    """By time entries, and by stays at the workplace."""
    met: Spans = Field(default_factory=dict)
    """By meetings, which show that a day is at least so long, and no more than that."""

    def note_work(self, start: datetime, end: datetime, zone: tzinfo) -> None:
        self.worked = _widened(self.worked, start.astimezone(zone), end.astimezone(zone))

    def note_meeting(self, start: datetime, end: datetime, zone: tzinfo) -> None:
        self.met = _widened(self.met, start.astimezone(zone), end.astimezone(zone))

    def expire(self, before: date) -> None:
        self.worked, self.met = (
            {day: span for day, span in spans.items() if day >= before}
            for spans in (self.worked, self.met)
        )

    def hours(self) -> WorkHours:
        usual = WorkHours()
        whole = {d: s for d, s in self.worked.items() if s[1] - s[0] >= SHORTEST_DAY_MINUTES}
        if len(whole) >= DAYS_THAT_SHOW_A_HABIT:
            start, end = _typical(whole, share=0.5)
            return WorkHours(start, end, _weekdays(whole) or usual.weekdays)
        if len(self.met) >= DAYS_THAT_SHOW_A_HABIT:
            start, end = _typical(self.met, share=0.25)
            return WorkHours(min(start, usual.start), max(end, usual.end))
        return usual


def _widened(spans: Spans, start: datetime, end: datetime) -> Spans:
    day, first = start.date(), start.hour * 60 + start.minute
    last = end.hour * 60 + end.minute if end.date() == day else _LAST_MINUTE
    known = spans.get(day, (first, last))
    spans = spans | {day: (min(first, known[0]), max(last, known[1]))}
    return dict(sorted(spans.items())[-DAYS_KEPT:])


def _typical(spans: Spans, share: float) -> tuple[str, str]:
    """The start that `share` of the days precede, and the end that as many outlast."""
    starts, ends = (sorted(minutes) for minutes in zip(*spans.values(), strict=True))
    rank = int((len(spans) - 1) * share)
    return _quarter_hour(starts[rank]), _quarter_hour(ends[-1 - rank])


def _quarter_hour(minutes: int) -> str:
    hour, minute = divmod(min(round(minutes / 15) * 15, _LAST_MINUTE), 60)
    return f"{hour:02}:{minute:02}"


def _weekdays(spans: Spans) -> tuple[int, ...]:
    """Those that are worked at least half as often as the busiest."""
    if max(spans) - min(spans) < SPAN_THAT_SHOWS_A_WEEK:
        return ()
    counts = Counter(day.weekday() for day in spans)
    return tuple(sorted(day for day, count in counts.items() if 2 * count >= max(counts.values())))
