"""The text of a recurrence rule, parsed and checked."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from dateutil import rrule

from crosspoll_collector.readers.ical.stamps import Stamp, parse_stamp
from crosspoll_collector.readers.text import quoted

SECONDS = {"HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}

_FREQUENCIES = {"YEARLY", "MONTHLY", "WEEKLY", "DAILY", *SECONDS}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MAX_LENGTH = 4_000


@dataclass(frozen=True)
class Pattern:
    frequency: str
    interval: int
    count: int | None
    until: Stamp | None
    week_start: int
    months: tuple[int, ...]
    weeks: tuple[int, ...]
    year_days: tuple[int, ...]
    month_days: tuple[int, ...]
    weekdays: tuple[tuple[int, int], ...]
    """Pairs of weekday and ordinal: (0, -1) is the last Monday, and (0, 0) is every Monday."""
    hours: tuple[int, ...]
    minutes: tuple[int, ...]
    seconds: tuple[int, ...]
    positions: tuple[int, ...]

    @property
    def at_most_daily(self) -> bool:
        several_times = max(map(len, (self.hours, self.minutes, self.seconds))) > 1
        return self.frequency not in SECONDS and not several_times

    @property
    def size(self) -> int:
        return sum(map(len, (self.weeks, self.year_days, self.month_days, self.weekdays)))

    def completed_from(self, start: datetime) -> Self:
        """What the rule leaves unsaid comes from the first occurrence."""
        months, month_days, weekdays = self.months, self.month_days, self.weekdays
        if not (self.weeks or self.year_days or month_days or weekdays):
            if self.frequency == "YEARLY":
                months, month_days = months or (start.month,), (start.day,)
            elif self.frequency == "MONTHLY":
                month_days = (start.day,)
            elif self.frequency == "WEEKLY":
                weekdays = ((start.weekday(), 0),)
        if self.frequency == "MONTHLY":
            months = months or tuple(range(1, 13))  # Makes "the second Tuesday" count by month.
        elif self.frequency != "YEARLY":
            weekdays = tuple((day, 0) for day, _ in weekdays)
        if months and any(abs(ordinal) > 5 for _, ordinal in weekdays):
            raise ValueError("its recurrence rule names a week that no month has")
        unit = SECONDS.get(self.frequency, 24 * 3600)
        return replace(
            self,
            months=months,
            month_days=month_days,
            weekdays=weekdays or tuple((day, 0) for day in range(7)),
            hours=self.hours or ((start.hour,) if unit > 3600 else ()),
            minutes=self.minutes or ((start.minute,) if unit > 60 else ()),
            seconds=self.seconds or ((start.second,) if unit > 1 else ()),
        )

    def weekday_groups(self) -> list[list[rrule.weekday]]:
        every = [rrule.weekday(day) for day, ordinal in self.weekdays if not ordinal]
        counted = [rrule.weekday(day, ordinal) for day, ordinal in self.weekdays if ordinal]
        return [group for group in (every, counted) if group]

    def allows(self, tick: int) -> bool:
        """Whether an hourly or denser rule keeps the period that starts at this second of a day."""
        unit = SECONDS[self.frequency]
        return (
            (not self.hours or tick // 3600 in self.hours)
            and (unit > 60 or not self.minutes or tick // 60 % 60 in self.minutes)
            and (unit > 1 or not self.seconds or tick % 60 in self.seconds)
        )


def parse_pattern(text: str) -> Pattern:
    compact = re.sub(r"[\s\\]", "", text[: _MAX_LENGTH + 1].upper()).removeprefix("RRULE:")
    parts = {key: value for key, _, value in (p.partition("=") for p in compact.split(";")) if key}
    try:
        if len(text) > _MAX_LENGTH:
            raise ValueError
        return _pattern({key: value for key, value in parts.items() if value})
    except (KeyError, ValueError):
        raise ValueError(f"the recurrence rule {quoted(text)} cannot be read") from None


def _pattern(parts: dict[str, str]) -> Pattern:
    def numbers(key: str, low: int, high: int) -> tuple[int, ...]:
        found = sorted({int(item) for item in parts.pop(key, "").split(",") if item})
        if any(not low <= number <= high or (low < 0 and number == 0) for number in found):
            raise ValueError
        return tuple(found)

    count, until = int(parts.pop("COUNT", 0)), parts.pop("UNTIL", "")
    pattern = Pattern(
        frequency=parts.pop("FREQ"),
        interval=int(parts.pop("INTERVAL", 1)) or 1,
        count=count if count > 0 else None,  # Some producers write 0 or -1 for "no end".
        until=parse_stamp(until) if until else None,
        week_start=_WEEKDAYS.index(parts.pop("WKST", "MO")),
        months=numbers("BYMONTH", 1, 12),
        weeks=numbers("BYWEEKNO", -53, 53),
        year_days=numbers("BYYEARDAY", -366, 366),
        month_days=numbers("BYMONTHDAY", -31, 31),
        weekdays=tuple({_weekday(item) for item in parts.pop("BYDAY", "").split(",") if item}),
        hours=numbers("BYHOUR", 0, 23),
        minutes=numbers("BYMINUTE", 0, 59),
        seconds=numbers("BYSECOND", 0, 59),
        positions=numbers("BYSETPOS", -366, 366),
    )
    unknown = {item for item in parts.items() if not item[0].startswith("X-")}
    unknown -= {("RSCALE", "GREGORIAN"), ("SKIP", "OMIT")}
    if unknown or pattern.frequency not in _FREQUENCIES or pattern.interval < 0:
        raise ValueError
    return pattern


def _weekday(text: str) -> tuple[int, int]:
    ordinal = int(text[:-2] or 0)
    if abs(ordinal) > 53:
        raise ValueError
    return _WEEKDAYS.index(text[-2:]), ordinal
