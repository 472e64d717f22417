"""A master entry and its overrides, expanded into occurrences.

recurring-ical-events decides which occurrences are excluded, replaced or moved. It is given wall
times on the master's clock alone, because with zones it matches a time by its UTC and by its local
reading, and so drops two occurrences of an hourly series for one EXDATE.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, cast

import icalendar
import recurring_ical_events as expansion

from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.clocks import Clock
from crosspoll_collector.readers.ical.entries import Entry
from crosspoll_collector.readers.ical.patterns import Pattern
from crosspoll_collector.readers.ical.rules import Rule
from crosspoll_collector.readers.ical.stamps import DAY, Stamp, periods_of, shifted
from crosspoll_collector.readers.reading import View


@dataclass(frozen=True)
class Occurrence:
    entry: Entry
    """The master, or the override that describes this occurrence."""
    start: datetime
    end: datetime
    keys: tuple[str, ...]
    """Names for it within its series, the most lasting first."""


class Series:
    def __init__(self, entries: list[Entry], view: View, budget: Budget) -> None:
        """The master, if there is one, comes first."""
        self._entries, self._view, self._budget = entries, view, budget
        self._master = entries[0]
        self._clock = Clock(self._master, view)
        self._by_day = all(pattern.at_most_daily for pattern in self._master.patterns)

    def first(self) -> Occurrence:
        """The first entry as it is written, without its recurrence."""
        master = self._master
        self._budget.spend(50)
        keys = self._keys(self._original(master)) if master.replaces else ("",)
        return Occurrence(master, *self._clock.as_written(), keys)

    def between(self, start: datetime, end: datetime) -> Iterator[Occurrence]:
        """At least the occurrences that overlap [start, end], in no order."""
        master = self._master
        if len(self._entries) == 1 and (master.replaces or not master.recurs):
            yield self.first()
            return
        self._budget.spend(200 * len(self._entries))
        first = shifted(self._clock.shows(start), -DAY)
        last = shifted(self._clock.shows(end), DAY)
        timings = [self._timing(entry, first, last) for entry in self._entries]
        ranges = sum(entry.changes_the_rest for entry in self._entries)
        for found in _Expansion(timings).between(first, last):
            self._budget.spend(80 + ranges)
            yield self._occurrence(cast("_Found", found))

    def _occurrence(self, found: "_Found") -> Occurrence:
        timing, start, end = found.timing, cast(datetime, found.start), cast(datetime, found.end)
        entry = timing.entry
        if entry.replaces and start == timing.start:
            keys = self._keys(self._original(entry))
            return Occurrence(entry, *Clock(entry, self._view).as_written(), keys)
        keys = self._keys(start - timing.move_recurrences_by)
        return Occurrence(entry, *self._clock.repeated(start, end), keys)

    def _keys(self, original: datetime) -> tuple[str, ...]:
        """The day outlasts a change to the whole series' time, where it is unambiguous."""
        exact = self._clock.instant(original).isoformat()
        if not (self._master.recurs or self._master.replaces):
            return "", exact
        return (original.date().isoformat(), exact) if self._by_day else (exact,)

    def _original(self, override: Entry) -> datetime:
        assert override.replaces
        master, stamp = self._master, override.replaces
        if master.replaces:
            return Clock(override, self._view).wall(stamp)
        # Some producers name a timed occurrence by its day alone, or by that day's midnight.
        if stamp.is_date or (stamp.at_midnight and stamp.tzid == master.start.tzid != "Z"):
            time = self._clock.wall(master.start).time()
            return datetime.combine(stamp.wall, time) if self._by_day else stamp.wall
        return self._clock.wall(stamp)

    def _timing(self, entry: Entry, first: datetime, last: datetime) -> "_Timing":
        event = icalendar.Event()
        event.add("UID", "")
        event.add("SEQUENCE", entry.sequence)
        timing = _Timing(event, entry, self._budget)
        if entry.replaces:
            reach = {"RANGE": "THISANDFUTURE"} if entry.changes_the_rest else {}
            event.add("RECURRENCE-ID", self._original(entry), parameters=reach)
            span = self._override_span(entry, first, last)
        else:
            span = self._clock.span()
            timing.rules = [self._rule(pattern, span[0]) for pattern in entry.patterns]
            timing.exclusions = [self._rule(pattern, span[0]) for pattern in entry.exclusions]
            timing.exdates = list(self._excluded())
            timing.rdates = [self._added(*period) for period in self._periods("RDATE")]
        event.add("DTSTART", span[0])
        event.add("DTEND", span[1])
        return timing

    def _override_span(self, entry: Entry, first: datetime, last: datetime) -> tuple[datetime, ...]:
        # Far from the window it matters only as a hole in the series, and its zone is no matter.
        if not entry.may_touch(first, last):
            return entry.start.wall, entry.start.wall
        return tuple(map(self._clock.shows, Clock(entry, self._view).as_written()))

    def _rule(self, pattern: Pattern, start: datetime) -> Rule:
        until = self._clock.until(pattern.until) if pattern.until else None
        return Rule(pattern, start, until, self._budget)

    def _periods(self, name: str) -> Iterator[tuple[Stamp, Stamp | timedelta | None]]:
        self._budget.spend(self._master.block.weight(name))
        for period in periods_of(self._master.block, name):
            self._budget.spend(15)
            yield period

    def _excluded(self) -> Iterator[date]:
        for stamp, _ in self._periods("EXDATE"):
            yield stamp.wall.date() if stamp.is_date else self._clock.wall(stamp)
            if self._by_day and not self._master.start.tzid and not self._master.all_day:
                yield stamp.wall  # On a floating series, the Z of an EXDATE may be for show.

    def _added(self, stamp: Stamp, end: Stamp | timedelta | None) -> Any:
        start = self._clock.wall(stamp)
        if end is None and stamp.is_date:
            return datetime.combine(start, self._clock.wall(self._master.start).time())
        if end is None:
            return start
        return start, abs(end if isinstance(end, timedelta) else self._clock.wall(end) - start)


class _Timing(expansion.EventAdapter):
    """An entry as the library sees it: its times alone."""

    exdates: Any = ()
    rdates: Any = ()

    def __init__(self, event: icalendar.Event, entry: Entry, budget: Budget) -> None:
        super().__init__(event)
        self.entry, self.budget = entry, budget
        self.rules: list[Rule] = []
        self.exclusions: list[Rule] = []

    def has_recurrence_rules(self) -> bool:
        return self.entry.recurs


class _Found(expansion.Occurrence):
    timing: _Timing


class _Expansion(expansion.Series):
    """The library's series, fed by our bounded rules in place of dateutil's own."""

    class RecurrenceRules(expansion.Series.RecurrenceRules):
        def rrule_between(self, first: Any, last: Any) -> Generator[date, None, None]:
            core = cast(_Timing, self.core)
            core.budget.spend(len(self.rdates))
            starts = {start for start in self.rdates if first <= start <= last}
            # A series that was ended before it began has been deleted.
            if not core.rules or any(not r.until or r.until >= self.start for r in core.rules):
                starts.add(self.start)
            starts.update(start for rule in core.rules for start in rule.between(first, last))
            for rule in core.exclusions:
                starts.difference_update(rule.between(first, last))
            yield from sorted(start for start in starts if first <= start <= last)

    def occurrence(self, adapter: Any, start: Any = None, end: Any = None) -> _Found:
        found = _Found(adapter, start, end)
        found.timing = adapter
        return found
