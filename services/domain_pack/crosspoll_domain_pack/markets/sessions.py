"""When New York's exchanges trade, by their standing rules."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from dateutil.easter import easter
from dateutil.relativedelta import MO, TH, relativedelta

NEW_YORK = ZoneInfo("America/New_York")
OPENS, CLOSES = time(9, 30), time(16)
A_DAY = timedelta(days=1)
SATURDAY, SUNDAY = 5, 6


def opens_at(day: date) -> datetime:
    return datetime.combine(day, OPENS, NEW_YORK).astimezone(UTC)


def closes_at(day: date) -> datetime:
    return datetime.combine(day, CLOSES, NEW_YORK).astimezone(UTC)


def is_session(day: date) -> bool:
    return day.weekday() < SATURDAY and day not in _holidays(day.year)


def session_after(day: date, sessions: int = 1) -> date:
    while sessions > 0:
        day += A_DAY
        sessions -= is_session(day)
    return day


def last_closed(now: datetime) -> date:
    day = now.astimezone(NEW_YORK).date()
    while not (is_session(day) and closes_at(day) <= now):
        day -= A_DAY
    return day


@cache
def _holidays(year: int) -> frozenset[date]:
    fixed = [(1, 1), (7, 4), (12, 25), *([(6, 19)] if year >= 2022 else [])]
    moving = {1: MO(3), 2: MO(3), 9: MO(1), 11: TH(4)}
    return frozenset(
        (
            *(_observed(date(year, month, day)) for month, day in fixed),
            *(date(year, month, 1) + relativedelta(weekday=nth) for month, nth in moving.items()),
            date(year, 5, 31) + relativedelta(weekday=MO(-1)),
            easter(year) - 2 * A_DAY,
        )
    )


def _observed(day: date) -> date:
    """A Saturday's New Year falls into the wrong year's set, and indeed it is not made up."""
    return day + {SATURDAY: -1, SUNDAY: 1}.get(day.weekday(), 0) * A_DAY
