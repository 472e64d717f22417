"""A written time, split into its clock and its date. The date waits for the rest of the file."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple

_MAX_LENGTH = 100
_EPOCH = re.compile(r"(\d{9,10})(?:[.,]\d+)?|(1\d{9})(?:\d{3}){1,3}(?:\.0+)?")
_SERIAL = re.compile(r"(\d{5}|0)?[.,](\d+)|(\d{5})")
_CLOCKS = (
    r"(?<![\d:])(?P<h>\d\d?)[:h](?P<m>\d\d)(?::(?P<s>\d\d)(?:[.,]\d+)?)?(?![\d:])",
    r"(?<![^ t])(?P<h>\d\d?)\.(?P<m>\d\d)(?:\.(?P<s>\d\d))?(?![\d.]|.*\d\.\d)",
    r"(?<![^ t])(?P<h>\d\d?)(?P<m>)(?P<s>)(?= ?[ap]\.?m\b)",
    r"(?<=^\d{8}[t ])(?P<h>\d\d)(?P<m>\d\d)(?P<s>\d\d)?(?!\d)",
)
_AFTER_CLOCK = (
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?)?"
    r"(?: ?(?P<utc>z\b|utc|gmt))?(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?\b)?"
    r"(?: ?\([a-z ]+\)| (?P<name>[a-z]{1,3}[sdte]t)$)?"
)
_PATTERNS = [re.compile(clock + _AFTER_CLOCK) for clock in _CLOCKS]


class Stamp(NamedTuple):
    day: str
    """Empty if only a time of day was written."""
    clock: time
    """With the offset, if one was written."""
    zone_name: str = ""
    """Such as "est", which means different things in different countries."""

    def on(self, day: date, zone: tzinfo) -> datetime:
        """The ValueError completes the sentence "The time …"."""
        moment = datetime.combine(day, self.clock, self.clock.tzinfo or zone)
        if not self.zone_name or self.clock.tzinfo:
            return moment
        for reading in (moment, moment.replace(fold=1)):
            if (reading.tzname() or "").casefold() == self.zone_name:
                return reading.replace(tzinfo=_fixed(reading), fold=0)
        raise ValueError(f"is not in the zone {zone}. Name its zone with --tz")


def parse_stamp(text: str, date_text: str, zone: tzinfo) -> Stamp:
    """From a time cell and a date cell. The ValueError completes the sentence "The time …"."""
    clock, day = _tidy(text or date_text), _tidy(date_text) if date_text else ""
    if day and not _SERIAL.fullmatch(day) and re.fullmatch(r"0\.[0-5]\d", clock):
        clock = "0" + clock  # Beside a written date, 0.30 is half past midnight and no fraction.
    stamp = _split(clock, zone)
    if stamp.day or not text:
        return stamp
    if ":" in day or _SERIAL.fullmatch(day):  # A spreadsheet may add a midnight to a date.
        day = _split(day, zone).day
    return Stamp(day, stamp.clock, stamp.zone_name)


def parse_duration(text: str) -> timedelta | None:
    if match := re.fullmatch(r"(\d{1,4}):([0-5]\d):([0-5]\d)", text):
        return timedelta(hours=int(match[1]), minutes=int(match[2]), seconds=int(match[3]))
    return None


def _tidy(text: str) -> str:
    if len(text) > _MAX_LENGTH:
        raise ValueError("is too long to be a time. Write it like 2026-03-14 08:30")
    # Spreadsheets mark a cell as text with ' or ="…".
    return " ".join(text.strip("'=\"\u200b\u200e\u200f").replace("\u2212", "-").casefold().split())


def _split(text: str, zone: tzinfo) -> Stamp:
    if epoch := _EPOCH.fullmatch(text):
        moment = datetime.fromtimestamp(int(epoch[1] or epoch[2]), zone)
        return Stamp(str(moment.date()), time(*moment.timetuple()[3:6], tzinfo=_fixed(moment)))
    if serial := _SERIAL.fullmatch(text):
        seconds = min(round(float(f"0.{serial[2] or 0}") * 86400), 86399)
        day = (serial[1] or serial[3] or "").lstrip("0")
        return Stamp(day, time(seconds // 3600, seconds // 60 % 60, seconds % 60))
    for pattern in _PATTERNS:
        if match := pattern.search(text):
            day = f"{text[: match.start()].removesuffix('t')} {text[match.end() :]}"
            if _may_be_a_range(match):
                raise ValueError("could be a range or an offset. Write only the start, like 08:30")
            try:
                return Stamp(day.strip(" ,"), _clock(match), match["name"] or "")
            except ValueError:
                raise ValueError("has no such time of day. Write it like 08:30") from None
    if re.fullmatch(r"[\d.,]+e\+\d+", text):
        raise ValueError("was rounded by a spreadsheet. Export the file again, and import it as is")
    raise ValueError("has no time of day that can be read. Write it like 2026-03-14 08:30")


def _may_be_a_range(match: re.Match[str]) -> bool:
    """Such as 08:30-09:30. A program that writes an offset also writes seconds or a T."""
    if match["s"] or match["utc"] or match["sign"] != "-":
        return False
    is_later = int(match["hours"]) >= int(match["h"])
    return is_later and not match.string[: match.start()].endswith("t")


def _fixed(moment: datetime) -> timezone:
    return timezone(moment.utcoffset() or timedelta())


def _clock(match: re.Match[str]) -> time:
    hour = int(match["h"])
    if match["half"] == "a" and hour > 12:
        raise ValueError
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] == "p")
    offset = UTC if match["utc"] else None
    if match["sign"]:
        size = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        offset = timezone(-size if match["sign"] == "-" else size)
    return time(hour, int(match["m"] or 0), int(match["s"] or 0), tzinfo=offset)
