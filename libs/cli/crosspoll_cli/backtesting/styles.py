"""Writing a time the way that a log writes its own."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import product

from crosspoll_collector.history import Row

_DAYS = [
    "{0:%Y%m%d}",
    *(
        mark.join(parts)
        for mark in "-/."
        for year in ("{0:%Y}", "{0:%y}")
        for month, day in (("{0:%m}", "{0:%d}"), ("{0.month}", "{0.day}"))
        for parts in ((year, month, day), (day, month, year), (month, day, year))
    ),
]
_CLOCKS = [
    *(
        hour + rest + half
        for half in (" {2}", "")
        for hour in (("{1:02}", "{1}") if half else ("{0:%H}", "{0.hour}"))
        for rest in (":{0:%M:%S}", ":{0:%M}")
    ),
    "{0:%H%M%S}",
]
_EPOCH = re.compile(r"(\d{9,10})(\d*(?:\.\d+)?)")
_FRACTION = re.compile(r"^[.,]\d+")


def write_like(time: datetime, past: Sequence[Row]) -> str:
    """In the style and offset of the last row, or else in ISO 8601."""
    last = past[-1]
    time = time.astimezone(last.activity.time.tzinfo)
    if epoch := _EPOCH.fullmatch(last.written):
        return f"{int(time.timestamp())}{_zeroed(epoch[2])}"
    # The fourth of April does not show whether days or months come first.
    clear = (row for row in reversed(past) if _shows_order(row.activity.time))
    days = _days_of(last)
    days = [day for day in _days_of(next(clear, last)) if day in days] or days
    for day, gap, clock in product(days, ("T", " ", ", "), _CLOCKS):
        start = _fill(day + gap + clock, last.activity.time)
        if last.written.startswith(start):
            rest = _FRACTION.sub(lambda digits: _zeroed(digits[0]), last.written[len(start) :])
            if not re.match(r" ?[ap]\.?m", rest, re.I):
                return _fill(day + gap + clock, time) + rest
    return time.replace(tzinfo=None).isoformat()


def _days_of(row: Row) -> list[str]:
    return [day for day in _DAYS if row.written.startswith(_fill(day, row.activity.time))]


def _shows_order(time: datetime) -> bool:
    return time.day != time.month


def _fill(template: str, time: datetime) -> str:
    return template.format(time, time.hour % 12 or 12, "PM" if time.hour >= 12 else "AM")


def _zeroed(text: str) -> str:
    return re.sub(r"\d", "0", text)
