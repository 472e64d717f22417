"""Dates as spreadsheets write them, and the order of day and month that a whole file proves."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.parser import parserinfo

from crosspoll_collector.history.limits import YEARS, bad_line
from crosspoll_collector.readers.text import quoted

DateOrder = Literal["dmy", "mdy"]

_ENGLISH = parserinfo()
_SERIAL_ZERO = date(1899, 12, 30)
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_FIRST = {"dmy": "day", "mdy": "month"}


@dataclass(frozen=True)
class Day:
    """What a written date means in each order. None where there is no such date."""

    dmy: date | None
    mdy: date | None
    ymd: date | None = None
    """Only for three short numbers, of which any might be the year."""


def parse_day(text: str) -> Day:
    words = re.findall(r"\d+|[^\W\d_]+", _ORDINAL.sub("", text))
    words = [word for word in words if _ENGLISH.weekday(word) is None and not _ENGLISH.jump(word)]
    numbers = [word for word in words if word.isdecimal()]
    months = [str(_ENGLISH.month(word) or 0) for word in words if not word.isdecimal()]
    match numbers, months:
        case [serial], [] if len(serial) == 5:
            day = _SERIAL_ZERO + timedelta(int(serial))
            return _certain(str(day.year), str(day.month), str(day.day))
        case [packed], [] if len(packed) == 8:
            return _certain(packed[:4], packed[4:6], packed[6:])
        case [a, b], [month]:
            return _certain(a, month, b) if len(a) == 4 else _certain(b, month, a)
        case [a, b, c], [] if len(a) == 4:
            return _certain(a, b, c)
        case [a, b, c], []:
            return Day(_date(c, b, a), _date(c, a, b), _date(a, b, c) if len(c) == 2 else None)
    return Day(None, None)


def settle_order(lines: Mapping[str, int], given: DateOrder | None) -> dict[str, date]:
    """The date that each text means. `lines` says where each first appears, in file order."""
    days = {text: parse_day(text) for text in lines}
    proofs: dict[DateOrder, str] = {}
    for text, day in days.items():
        if not (day.dmy or day.mdy):
            raise bad_line(
                lines[text],
                f"{quoted(text)} is not a date from {YEARS[0]} to {YEARS[-1]}. "
                "Write it like 2026-03-14.",
            )
        if not (day.dmy and day.mdy):
            proofs.setdefault("dmy" if day.dmy else "mdy", text)
    order = given or next(iter(proofs), None)
    for proved, text in proofs.items():
        if order and proved != order:
            other = f"--dates {given}" if given else f"line {lines[proofs[order]]}"
            raise bad_line(
                lines[text],
                f"{quoted(text)} has the {_FIRST[proved]} first, but {other} has the "
                f"{_FIRST[order]} first. Write every date in one order, best like 2026-03-14.",
            )
    if not order:
        _refuse_ambiguity(days, lines)
    dates = {text: on for text, day in days.items() if (on := getattr(day, order or "dmy"))}
    if not given:
        _refuse_year_first(days, dates, lines)
    return dates


def _refuse_ambiguity(days: Mapping[str, Day], lines: Mapping[str, int]) -> None:
    for text, day in days.items():
        if day.dmy != day.mdy:
            raise bad_line(
                lines[text],
                f"{quoted(text)} could be {day.dmy} or {day.mdy}, and no other row settles it. "
                "Add --dates dmy if the day comes first, or --dates mdy if the month does.",
            )


def _refuse_year_first(
    days: Mapping[str, Day], dates: Mapping[str, date], lines: Mapping[str, int]
) -> None:
    """26/03/14 and 26/03/15 are more likely two days running than the same day a year apart."""
    year_first = [day.ymd for day in days.values() if day.ymd]
    if len(year_first) < len(days) or not days:
        return
    if max(year_first) - min(year_first) < max(dates.values()) - min(dates.values()):
        text = next(iter(days))
        raise bad_line(
            lines[text],
            f"{quoted(text)} could be {dates[text]} or {year_first[0]}. Write years with four "
            "digits or, if the year comes last, add --dates dmy or --dates mdy.",
        )


def _certain(year: str, month: str, day: str) -> Day:
    only = _date(year, month, day)
    return Day(only, only)


def _date(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, OverflowError):
        number = int(year)
        if len(year) == 2:
            number = YEARS[0] + (number - YEARS[0]) % 100
        if number in YEARS:
            return date(number, int(month), int(day))
    return None
