"""Reads the entries of iCalendar files, setting the broken ones aside."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from crosspoll_collector.readers.ical.blocks import Block, split
from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.entries import Calendar, Entry, into_series, is_task
from crosspoll_collector.readers.ical.events import describe
from crosspoll_collector.readers.ical.people import is_email
from crosspoll_collector.readers.ical.rules import MAX_PER_DAY, TooFrequent
from crosspoll_collector.readers.ical.series import Series
from crosspoll_collector.readers.ical.tasks import tasks_of
from crosspoll_collector.readers.ical.zones import Zones
from crosspoll_collector.readers.reading import MAX_TASKS, Reading, View, task_list, too_many_tasks
from crosspoll_collector.readers.text import NAME_LENGTH, one_line, quoted, short_hash
from crosspoll_common.errors import Problem
from crosspoll_events.agenda import CalendarEvent, Task

_MAX_WARNINGS = 20

_Copies = list[tuple[Block, Calendar]]


def read_calendars(files: list[bytes], view: View, max_events: int) -> Reading:
    return _Reader(view, max_events).read(split(*files))


class _Reader:
    def __init__(self, view: View, max_events: int) -> None:
        self._view, self._max_events = view, max_events
        self._budget = Budget()
        self._events: dict[str, CalendarEvent] = {}
        self._tasks: list[Task] = []
        self._open_tasks = 0
        self._warnings: set[str] = set()

    def read(self, blocks: list[Block]) -> Reading:
        calendars = [self._calendar(block) for block in blocks]
        by_uid: dict[tuple[bool, str], _Copies] = defaultdict(list)
        for block, calendar in zip(blocks, calendars, strict=True):
            for child in block.children:
                if child.name in {"VEVENT", "VTODO"}:
                    by_uid[is_task(child), _uid(child)].append((child, calendar))
        for (task, uid), copies in sorted(by_uid.items()):
            if task:
                self._read_tasks(uid, copies)
            else:
                self._read_events(uid, copies)
        return Reading(
            kind="calendar",
            name=next((calendar.name for calendar in calendars if calendar.name), ""),
            events=tuple(sorted(self._events.values(), key=lambda e: (e.start, e.end, e.id))),
            tasks=task_list(self._tasks),
            warnings=_abridged(sorted(self._warnings)),
        )

    def _calendar(self, block: Block) -> Calendar:
        name = one_line(block.text("X-WR-CALNAME") or block.text("NAME"), NAME_LENGTH)
        owner = frozenset([name.lower()] if is_email(name) else [])
        return Calendar(
            name=name,
            me=self._view.me or owner,
            cancels=block.keyword("METHOD") == "CANCEL",
            zones=Zones(block, self._view, self._budget),
        )

    def _read_tasks(self, uid: str, copies: _Copies) -> None:
        with self._skipping(copies[0][0]):
            tasks = list(tasks_of(uid, copies, self._view, self._budget))
            self._tasks += tasks
            self._open_tasks += sum(not task.completed for task in tasks)
        if self._open_tasks > MAX_TASKS:
            raise too_many_tasks()

    def _read_events(self, uid: str, copies: _Copies) -> None:
        first, last = self._view.start.replace(tzinfo=None), self._view.end.replace(tzinfo=None)
        entries, near = [], set()
        for block, calendar in copies:
            with self._skipping(block):
                self._budget.spend(block.weight("RRULE", "EXRULE"))
                entry = Entry.parse(block, calendar)
                if entry.may_touch(first, last):
                    near.add(entry)
                entries.append(entry)
        for series_uid, series in into_series(uid, entries) if near else ():
            if near.intersection(series):
                with self._skipping(series[0].block):
                    self._expand(series_uid, series)

    def _expand(self, uid: str, entries: list[Entry]) -> None:
        view, series_id = self._view, short_hash(uid)
        details = cache(lambda entry: describe(entry, entries[0], self._budget))
        found = Series(entries, view, self._budget).between(view.start, view.end)
        taken: set[str] = set()
        for occurrence in sorted(found, key=lambda o: (o.keys, o.start)):
            key = next((key for key in occurrence.keys if key not in taken), occurrence.keys[-1])
            taken.add(key)
            if not view.overlaps(occurrence.start, occurrence.end):
                continue
            event_id = short_hash(uid, key) if key else series_id
            self._events[event_id] = CalendarEvent(
                id=event_id,
                series_id=series_id,
                start=occurrence.start,
                end=occurrence.end,
                **details(occurrence.entry),
            )
            if len(self._events) > self._max_events:
                raise Problem(
                    f"The calendar has more than {self._max_events:,} events in this period. "
                    "Ask for fewer days, or remove its most frequent entries."
                )

    @contextmanager
    def _skipping(self, block: Block) -> Iterator[None]:
        """Turns a flaw in one entry into a warning, unless it is one that refuses the file."""
        try:
            yield
        except TooFrequent:
            raise Problem(
                f"The recurrence of {_label(block)} is too frequent: more than {MAX_PER_DAY} "
                "times a day. Make it repeat less often, or remove it."
            ) from None
        except (OverflowError, IndexError):
            self._warnings.add(f"Skipped {_label(block)}: its dates are out of range.")
        except ValueError as error:
            self._warnings.add(f"Skipped {_label(block)}: {one_line(str(error))}.")


def _uid(block: Block) -> str:
    """An entry without a UID is known by its title, place and times."""
    traits = ("SUMMARY", "LOCATION", "DTSTART", "DTEND", "DUE")
    return block.text("UID") or "\n".join(map(block.text, traits))


def _label(block: Block) -> str:
    name = block.text("SUMMARY") or block.text("UID")
    return f"the entry {quoted(name)}" if name else "an entry without a title"


def _abridged(warnings: list[str]) -> tuple[str, ...]:
    more = len(warnings) - _MAX_WARNINGS
    return (*warnings[:_MAX_WARNINGS], *([f"Skipped {more:,} more."] if more > 0 else []))
