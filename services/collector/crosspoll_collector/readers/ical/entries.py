"""A VEVENT or VTODO with its timing parsed: enough to tell whether it is worth a closer look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.ical.patterns import Pattern, parse_pattern
from crosspoll_collector.readers.ical.stamps import DAY, Stamp, parse_duration, shifted, stamp_of
from crosspoll_collector.readers.ical.zones import Zones

_MAX_RULES = 20
_ANY_OFFSET = 2 * DAY


@dataclass(frozen=True)
class Calendar:
    """What a VCALENDAR says about all of its entries."""

    name: str
    me: frozenset[str]
    cancels: bool
    zones: Zones


@dataclass(eq=False)
class Entry:
    block: Block
    calendar: Calendar
    start: Stamp
    end: Stamp | timedelta
    """A timedelta is a DURATION, or the default length."""
    replaces: Stamp | None
    """The original start of the occurrence that this entry overrides."""

    @classmethod
    def parse(cls, block: Block, calendar: Calendar) -> "Entry":
        replaces = stamp_of(block, "RECURRENCE-ID")
        start = stamp_of(block, "DTSTART")
        end: Stamp | timedelta | None = stamp_of(block, "DUE" if is_task(block) else "DTEND")
        if is_task(block) and isinstance(end, Stamp) and not _leads_up_to(start, end):
            start = end
        start = start or replaces  # A cancellation may name nothing but the occurrence.
        if start is None:
            raise ValueError("it has no start")
        if end is None and (duration := block.text("DURATION")):
            end = parse_duration(duration)
        return cls(block, calendar, start, end or timedelta(), replaces)

    @cached_property
    def patterns(self) -> list[Pattern]:
        return self._patterns("RRULE")

    @cached_property
    def exclusions(self) -> list[Pattern]:
        return self._patterns("EXRULE")

    def _patterns(self, name: str) -> list[Pattern]:
        if len(self.block.lines.get(name, ())) > _MAX_RULES:
            raise ValueError("it has too many recurrence rules")
        return [parse_pattern(found.value) for found in self.block.all(name)]

    @cached_property
    def recurs(self) -> bool:
        return bool(self.block.first("RRULE") or self.block.first("RDATE"))

    @cached_property
    def changes_the_rest(self) -> bool:
        found = self.block.first("RECURRENCE-ID")
        return bool(found and found.params.get("RANGE", "").upper() == "THISANDFUTURE")

    @cached_property
    def sequence(self) -> int:
        return self.block.number("SEQUENCE")

    @cached_property
    def all_day(self) -> bool:
        if isinstance(self.end, timedelta):
            whole_days = not self.end % DAY
        else:
            whole_days = self.end.at_midnight or self.end.wall.time().isoformat() == "23:59:59"
        flagged = self.block.keyword("X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
        return whole_days and (self.start.is_date or (flagged and self.start.at_midnight))

    def may_touch(self, first: datetime, last: datetime) -> bool:
        """Judged by wall times alone, with room for any zone: it errs only towards True."""
        if self.changes_the_rest or "RDATE" in self.block:
            return True
        length = self.end if isinstance(self.end, timedelta) else self.end.wall - self.start.wall
        earliest, latest = sorted((self.start.wall, shifted(self.start.wall, length)))
        if earliest > shifted(last, _ANY_OFFSET):
            return False
        for pattern in self.patterns if "RRULE" in self.block else ():
            if pattern.until is None:
                return True
            latest = max(latest, shifted(pattern.until.wall, abs(length)))
        return shifted(latest, _ANY_OFFSET) >= first


def is_task(block: Block) -> bool:
    return block.name == "VTODO"


def _leads_up_to(start: Stamp | None, due: Stamp) -> bool:
    return start is not None and start.is_date == due.is_date and start.wall <= due.wall


def freshness(block: Block, calendar: Calendar) -> tuple[int, bool, str, list[str]]:
    """Orders the copies of an entry, whatever their order in the file."""
    modified = block.text("LAST-MODIFIED")
    return block.number("SEQUENCE"), calendar.cancels, modified, block.fingerprint()


def into_series(uid: str, entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    """Sort the entries of one UID into series, master first and without outdated copies.

    That is normally one series. But some feeds give unrelated events the same UID, and masters
    that differ in their start and not in SEQUENCE are taken for such.
    """
    copies: dict[tuple[bool, Stamp], list[Entry]] = defaultdict(list)
    for entry in entries:
        copies[entry.replaces is not None, entry.replaces or entry.start].append(entry)
    freshest = [
        same[0] if len(same) == 1 else max(same, key=lambda e: freshness(e.block, e.calendar))
        for _, same in sorted(copies.items())
    ]
    masters = [entry for entry in freshest if not entry.replaces]
    newest = max((master.sequence for master in masters), default=0)
    masters = [master for master in masters if master.sequence == newest]
    masters.sort(key=lambda master: not master.recurs)
    yield uid, masters[:1] + [entry for entry in freshest if entry.replaces]
    for other in masters[1:]:
        yield f"{uid} {other.start.wall}", [other]
