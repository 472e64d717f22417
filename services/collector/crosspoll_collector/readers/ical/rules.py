"""Recurrence rules, expanded in bounded work.

Left to itself, dateutil walks from a rule's first day however long ago that was, and searches
until the year 9999 for a day that never comes. So it is asked only for the matching days of one
year at a time, and the interval, the times of day and the rule's end are applied here.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby

from dateutil import rrule

from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.patterns import SECONDS, Pattern

MAX_PER_DAY = 288  # Every five minutes.

_ONE_YEAR_ONLY = 10_000
_Day = tuple[datetime, Sequence[int]]
"""A midnight, and the seconds after it at which occurrences start."""


class TooFrequent(Exception):
    pass


class Rule:
    """A pattern anchored at its first start. All times are wall times."""

    def __init__(self, pattern: Pattern, start: datetime, until: datetime | None, budget: Budget):
        self.until = until
        self._pattern = pattern.completed_from(start)
        self._start = start
        self._budget = budget
        self._times_by_phase: dict[int, list[int]] = {}

    def between(self, first: datetime, last: datetime) -> Iterator[datetime]:
        """The starts from `first` to `last`, both included."""
        first, last = max(first, self._start), min(last, self.until or last)
        if first > last:
            return
        left = self._pattern.count
        for day, times in self._schedule(self._start if left else first, last):
            if day.date() == self._start.date():
                times = [time for time in times if time >= (self._start - day).seconds]
            if left:
                times, left = (
                    (times[:left], 0) if len(times) >= left else (times, left - len(times))
                )
            if day.date() >= first.date():
                if len(times) > MAX_PER_DAY:
                    raise TooFrequent
                self._budget.spend(5 * len(times))
                starts = (day + timedelta(seconds=time) for time in times)
                yield from (start for start in starts if first <= start <= last)
            if left == 0:
                return

    def _schedule(self, first: datetime, last: datetime) -> Iterator[_Day]:
        pattern = self._pattern
        # BYSETPOS counts within whole weeks, and a week may straddle New Year.
        margin = int(pattern.frequency == "WEEKLY" and bool(pattern.positions))
        years = range(max(first.year - margin, 1), min(last.year + margin, 9999) + 1)
        days = (day for year in years for day in self._days_of(year))
        schedule: Iterator[_Day]
        if pattern.frequency in SECONDS:
            schedule = ((day, self._times_within(day)) for day in days if day >= _midnight(first))
        else:
            schedule = self._by_period(days)
        for day, times in schedule:
            if day > last:
                return
            if day.date() >= first.date():
                yield day, times

    def _days_of(self, year: int) -> list[datetime]:
        pattern = self._pattern
        days: set[datetime] = set()
        # dateutil would intersect "the first Monday" with "every Friday" instead of uniting them.
        for weekdays in pattern.weekday_groups():
            days.update(
                rrule.rrule(
                    rrule.YEARLY,
                    dtstart=datetime(year, 1, 1),  # noqa: DTZ001
                    interval=_ONE_YEAR_ONLY,
                    wkst=pattern.week_start,
                    bymonth=pattern.months or None,
                    byweekno=pattern.weeks or None,
                    byyearday=pattern.year_days or None,
                    bymonthday=pattern.month_days or None,
                    byweekday=weekdays,
                )
            )
        self._budget.spend(150 + 5 * len(days) + 5 * pattern.size)
        return sorted(days)

    def _by_period(self, days: Iterator[datetime]) -> Iterator[_Day]:
        """For a daily or rarer rule: the days of every nth period, thinned by BYSETPOS."""
        pattern, origin = self._pattern, self._period(self._start)
        times = self._offsets(24 * 3600)
        for period, group in groupby(days, self._period):
            if (period - origin) % pattern.interval:
                continue
            if not pattern.positions:
                yield from ((day, times) for day in group)
                continue
            self._budget.spend(len(pattern.positions))
            candidates = list(group)
            picks = _pick(range(len(candidates) * len(times)), pattern.positions)
            for index, same_day in groupby(picks, lambda pick: pick // len(times)):
                yield candidates[index], [times[pick % len(times)] for pick in same_day]

    def _period(self, day: datetime) -> int:
        match self._pattern.frequency:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return day.year * 12 + day.month
            case "WEEKLY":
                return (day.toordinal() - 1 - self._pattern.week_start) // 7
            case _:
                return day.toordinal()

    def _times_within(self, day: datetime) -> list[int]:
        """For an hourly or denser rule: the times on a day, which depend on where it falls."""
        pattern, unit = self._pattern, SECONDS[self._pattern.frequency]
        step = unit * pattern.interval
        phase = int((self._start - day).total_seconds()) // unit * unit % step
        if phase not in self._times_by_phase:
            offsets = self._offsets(unit)
            offsets = _pick(offsets, pattern.positions) if pattern.positions else offsets
            ticks = range(phase, 24 * 3600, step)
            self._budget.spend(len(ticks) * (len(offsets) + 1) + len(pattern.positions))
            self._times_by_phase[phase] = [
                tick + offset for tick in ticks if pattern.allows(tick) for offset in offsets
            ]
        return self._times_by_phase[phase]

    def _offsets(self, unit: int) -> list[int]:
        """The starts within one day, hour, minute or second, in seconds."""
        pattern = self._pattern
        hours = pattern.hours if unit > 3600 else (0,)
        minutes = pattern.minutes if unit > 60 else (0,)
        seconds = pattern.seconds if unit > 1 else (0,)
        self._budget.spend(len(hours) * len(minutes) * len(seconds))
        return [h * 3600 + m * 60 + s for h in hours for m in minutes for s in seconds]


def _pick(items: Sequence[int], positions: Sequence[int]) -> list[int]:
    return sorted({items[n - 1 if n > 0 else n] for n in positions if abs(n) <= len(items)})


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
