"""The time zones of one file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.patterns import parse_pattern
from crosspoll_collector.readers.ical.rules import Rule, TooFrequent
from crosspoll_collector.readers.ical.stamps import ZULU, periods_of, shifted, stamp_of
from crosspoll_collector.readers.ical.zone_names import iana_zone, named_zone
from crosspoll_collector.readers.reading import View
from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem

_YEARS_AROUND = timedelta(days=30 * 365)


class Zones:
    """Resolves the TZIDs of one VCALENDAR, each when it is first needed."""

    def __init__(self, calendar: Block, view: View, budget: Budget) -> None:
        self._calendar, self._view, self._budget = calendar, view, budget
        self._home = calendar.text("X-WR-TIMEZONE")
        self._found: dict[str, tzinfo | None] = {ZULU: UTC}
        self._definitions: dict[str, Block] | None = None

    def get(self, tzid: str) -> tzinfo:
        """A floating time is in the calendar's own zone if it names one, else in the person's."""
        name = tzid or self._home
        zone = self._find(name) if name else self._view.zone
        if zone is None:
            raise Problem(
                f"The time zone {quoted(name)} is unknown, and the calendar does not define it. "
                "Export it again with its time zones, or use a name such as Europe/Berlin."
            )
        return zone

    def for_series(self, tzid: str) -> tzinfo:
        """Google writes a series in UTC and means it to keep its hour in X-WR-TIMEZONE."""
        home = self._find(self._home) if tzid == ZULU and self._home else None
        return home or self.get(tzid)

    def _find(self, tzid: str) -> tzinfo | None:
        # The database knows an IANA zone better than a file's excerpt does. Any other name
        # means what the file says it means.
        if tzid not in self._found:
            self._found[tzid] = iana_zone(tzid) or self._defined(tzid) or named_zone(tzid)
        return self._found[tzid]

    def _defined(self, tzid: str) -> tzinfo | None:
        if self._definitions is None:
            blocks = [block for block in self._calendar.children if block.name == "VTIMEZONE"]
            self._definitions = {_key(block.text("TZID")): block for block in blocks}
        definition = self._definitions.get(_key(tzid))
        if definition is None:
            return None
        with suppress(ValueError, OverflowError, IndexError, TooFrequent):
            changes = [c for observance in definition.children for c in self._changes(observance)]
            if changes:
                return DefinedZone(changes)
        return iana_zone(definition.text("X-LIC-LOCATION"))

    def _changes(self, observance: Block) -> Iterator["Change"]:
        self._budget.spend(50 + observance.weight("RRULE", "RDATE"))
        after = _offset(observance.text("TZOFFSETTO"))
        before = _offset(observance.text("TZOFFSETFROM") or observance.text("TZOFFSETTO"))
        start = stamp_of(observance, "DTSTART")
        if start is None:
            raise ValueError("an observance has no start")
        walls = [start.wall]
        for stamp, _ in periods_of(observance, "RDATE"):
            self._budget.spend(10)
            walls.append(stamp.wall)
        for found in observance.all("RRULE"):
            pattern = parse_pattern(found.value)
            until = shifted(pattern.until.wall, max(before, timedelta())) if pattern.until else None
            walls += Rule(pattern, start.wall, until, self._budget).between(
                shifted(self._view.start, -_YEARS_AROUND).replace(tzinfo=None),
                shifted(self._view.end, _YEARS_AROUND).replace(tzinfo=None),
            )
        self._budget.spend(10 * len(walls))
        return (Change(shifted(wall, -before), before, after) for wall in walls)


class Change(NamedTuple):
    utc: datetime
    before: timedelta
    after: timedelta


class DefinedZone(tzinfo):
    """A VTIMEZONE, which treats gaps and folds as `ZoneInfo` does."""

    def __init__(self, changes: list[Change]) -> None:
        changes = sorted(changes)
        self._offsets = [changes[0].before, *(change.after for change in changes)]
        self._instants = [change.utc for change in changes]
        self._walls_by_fold = [
            [shifted(change.utc, side(change.before, change.after)) for change in changes]
            for side in (max, min)
        ]

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        walls = self._walls_by_fold[moment.fold]
        return self._offsets[bisect_right(walls, moment.replace(tzinfo=None))]

    def fromutc(self, moment: datetime) -> datetime:
        offset = self._offsets[bisect_right(self._instants, moment.replace(tzinfo=None))]
        local = moment + offset
        return local if self.utcoffset(local) == offset else local.replace(fold=1)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None


def _key(tzid: str) -> str:
    """A TZID is escaped and quoted differently where it is defined and where it is used."""
    return re.sub(r'[\s"\\,]', "", tzid).lower()


def _offset(text: str) -> timedelta:
    match = re.fullmatch(r"([+-]?)([01]\d|2[0-3]):?([0-5]\d):?([0-5]\d)?", text)
    if not match:
        raise ValueError("an observance has no offset")
    size = timedelta(hours=int(match[2]), minutes=int(match[3]), seconds=int(match[4] or 0))
    return -size if match[1] == "-" else size
