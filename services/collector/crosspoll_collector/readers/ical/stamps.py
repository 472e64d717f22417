"""Dates and times as they are written, before any zone is looked up."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple

from icalendar import vDuration

from crosspoll_collector.readers.ical.blocks import Block, Property
from crosspoll_collector.readers.text import quoted

DAY = timedelta(days=1)
ZULU = "Z"

_STAMP = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?|T)?"
    r"(Z{1,2}|[+-]\d\d:?\d\d)?"
)


class Stamp(NamedTuple):
    wall: datetime
    """What the clock shows: a time without a zone."""
    tzid: str = ""
    """Empty for a date or a floating time."""
    is_date: bool = False

    @property
    def at_midnight(self) -> bool:
        return self.wall.time() == time()


def parse_stamp(text: str, tzid: str = "") -> Stamp:
    """The value decides between date and time, since producers get VALUE=DATE wrong both ways."""
    match = _STAMP.fullmatch(text.strip('" \t').upper())
    try:
        if not match:
            raise ValueError
        year, month, day, hour, minute, second = (int(n or 0) for n in match.groups()[:6])
        wall = datetime(year, month, day) + _clock(hour, minute, second)  # noqa: DTZ001
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(text)} is not a date") from None
    if match[4] is None:
        return Stamp(wall, is_date=True)
    suffix = match[7] or ""
    if suffix.startswith("Z"):
        return Stamp(wall, tzid or ZULU)  # Given both, icalendar too believes the TZID.
    return Stamp(wall, f"UTC{suffix}" if suffix else tzid)


def _clock(hour: int, minute: int, second: int) -> timedelta:
    clock = timedelta(hours=hour, minutes=minute, seconds=second)
    if clock > DAY or minute > 59 or second > 60:
        raise ValueError
    return clock


def parse_duration(text: str) -> timedelta:
    try:
        duration: timedelta = vDuration.from_ical(text.strip().upper()[:50])  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError):
        raise ValueError(f"{quoted(text)} is not a duration") from None
    return duration


def stamp_of(block: Block, name: str) -> Stamp | None:
    found = block.first(name)
    return parse_stamp(found.value, _tzid(found)) if found else None


def periods_of(block: Block, name: str) -> Iterator[tuple[Stamp, Stamp | timedelta | None]]:
    """Each item of a list such as EXDATE or RDATE, with its end or length if it is a period."""
    for found in block.all(name):
        for item in re.finditer(r"([^,/\s][^,/]*)(?:/([^,]+))?", found.value):
            start, end = parse_stamp(item[1], _tzid(found)), item[2]
            if not end:
                yield start, None
            else:
                yield start, parse_duration(end) if "P" in end else parse_stamp(end, _tzid(found))


def shifted(moment: datetime, by: timedelta) -> datetime:
    """`moment + by`, stopping at the ends of time."""
    try:
        return moment + by
    except OverflowError:
        limit = datetime.max if by.days >= 0 else datetime.min  # noqa: DTZ901
        return limit.replace(tzinfo=moment.tzinfo)


def _tzid(found: Property) -> str:
    return found.params.get("TZID", "").strip()
