"""Dates as people type them after `due:`. One that could mean two days is refused."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d+|[a-z]+)[-/.](\d+|[a-z]+)[-/.](\d+)")
_TIME = re.compile(
    r"(?P<hour>\d\d?)(?:[:.]?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:\.\d+)?)?)?"
    r" ?(?P<half>am|pm)?(?P<offset>z|[+-]\d\d(?::?\d\d)?)?"
)


def parse_due(text: str) -> date | datetime:
    """A date, or a date and time. The ValueError completes the sentence "The date …"."""
    text = text.lower()
    day = _DAY.match(text)
    if not day:
        raise ValueError("is not a full date")
    readings = _readings(*(part for part in day.groups() if part))
    if len(readings) > 1:
        raise ValueError("could be " + " or ".join(map(str, sorted(readings))))
    if not readings:
        raise ValueError("does not exist, or lacks a four-digit year")
    if rest := text[day.end() :]:
        return datetime.combine(readings.pop(), _time(rest))
    return readings.pop()


def _readings(a: str, b: str, c: str) -> set[date]:
    orders = [(a, b, c)] if len(a) == 4 and a.isdigit() else [(c, b, a), (c, a, b)]
    readings = set()
    for year, month, day in orders:
        with suppress(ValueError, OverflowError):
            number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
            if int(year) >= 1000:
                readings.add(date(int(year), number, int(day)))
    return readings


def _time(text: str) -> time:
    match = _TIME.fullmatch(text[1:]) if text[0] in "t_ " else None
    with suppress(ValueError):
        if match:
            hour = int(match["hour"])
            if match["half"] and hour <= 12:
                hour = hour % 12 + 12 * (match["half"] == "pm")
            zone = _offset(match["offset"]) if match["offset"] else None
            return time(hour, int(match["minute"] or 0), int(match["second"] or 0), tzinfo=zone)
    raise ValueError("has a time that cannot be read")


def _offset(text: str) -> timezone:
    digits = text[1:].replace(":", "")
    size = timedelta(hours=int(digits[:2] or 0), minutes=int(digits[2:] or 0))
    return timezone(-size if text[0] == "-" else size)
