"""VTODO entries as tasks."""

from collections.abc import Iterator
from datetime import UTC, datetime

from icalendar.parser import split_on_unescaped_comma

from crosspoll_collector.readers.ical.blocks import Block
from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.entries import Calendar, Entry, freshness, into_series
from crosspoll_collector.readers.ical.series import Occurrence, Series
from crosspoll_collector.readers.ical.stamps import DAY, shifted, stamp_of
from crosspoll_collector.readers.reading import View
from crosspoll_collector.readers.text import NAME_LENGTH, one_line, short_hash
from crosspoll_events.agenda import Task

_MAX_PROJECTS = 20
_SEARCHES = (40 * DAY, 5 * 366 * DAY)


def tasks_of(
    uid: str, copies: list[tuple[Block, Calendar]], view: View, budget: Budget
) -> Iterator[Task]:
    """The task that one UID names, if it is open or was completed since the view's start."""
    block, calendar = max(copies, key=lambda c: ("RECURRENCE-ID" not in c[0], freshness(*c)))
    budget.spend(sum(copy.weight("RRULE", "EXRULE", "CATEGORIES") for copy, _ in copies))
    completed_at = _completed_at(block, calendar, view) if _is_completed(block) else None
    if _is_cancelled(block) or calendar.cancels or (_is_completed(block) and not completed_at):
        return
    if not (block.first("DUE") or block.first("DTSTART")):
        yield _task(short_hash(uid), block, None, completed_at)
        return

    master = Entry.parse(block, calendar)
    recurring = master.recurs and not completed_at
    overrides = [Entry.parse(*copy) for copy in copies if recurring and "RECURRENCE-ID" in copy[0]]
    _, entries = next(into_series(uid, [master, *overrides]))
    series = Series(entries, view, budget)
    current = _current(series, view) if recurring else series.first()
    if current:
        described = current.entry.block if "SUMMARY" in current.entry.block else block
        task = _task(short_hash(uid), described, current, completed_at)
        yield task.model_copy(update={"recurring": master.recurs})
    for entry in entries[1:]:
        if _is_completed(entry.block) and (at := _completed_at(entry.block, calendar, view)):
            done = Series([entry], view, budget).first()
            task = _task(short_hash(uid, *done.keys), entry.block, done, at)
            yield task.model_copy(update={"recurring": True})


def _current(series: Series, view: View) -> Occurrence | None:
    """The first open occurrence in the view; else the latest, if it was missed; else the next."""

    def due_between(start: datetime, end: datetime) -> list[Occurrence]:
        found = (o for o in series.between(start, end) if start <= o.end < end)
        return sorted(found, key=lambda occurrence: (occurrence.end, occurrence.keys))

    today = view.midnight(view.start.astimezone(view.zone).date())
    if current := next(filter(_is_open, due_between(today, view.end)), None):
        return current
    past = next(filter(None, (due_between(shifted(today, -n), today) for n in _SEARCHES)), [])
    if past and _is_open(past[-1]):
        return past[-1]
    future = (o for reach in _SEARCHES for o in due_between(view.end, shifted(view.end, reach)))
    return next(filter(_is_open, future), None)


def _task(
    task_id: str, block: Block, when: Occurrence | None, completed_at: datetime | None
) -> Task:
    # A start alone is no deadline, unless it is all that a repeating task has.
    has_deadline = any(block.first(name) for name in ("DUE", "DURATION", "RRULE", "RECURRENCE-ID"))
    when = when if has_deadline else None
    categories = (
        one_line(category, NAME_LENGTH)
        for found in block.all("CATEGORIES")
        for category in split_on_unescaped_comma(found.value[:2_000])
    )
    return Task(
        id=task_id,
        title=one_line(block.text("SUMMARY")),
        due=when.end.astimezone(UTC) if when else None,
        all_day=bool(when and when.entry.all_day),
        completed=completed_at is not None,
        completed_at=completed_at,
        priority=min(block.number("PRIORITY"), 9),
        projects=tuple(dict.fromkeys(filter(None, categories)))[:_MAX_PROJECTS],
    )


def _is_open(occurrence: Occurrence) -> bool:
    return not (_is_completed(occurrence.entry.block) or _is_cancelled(occurrence.entry.block))


def _is_cancelled(block: Block) -> bool:
    return block.keyword("STATUS") in {"CANCELLED", "CANCELED"}


def _is_completed(block: Block) -> bool:
    """STATUS has the last word: a task that was reopened may keep its COMPLETED time."""
    if status := block.keyword("STATUS"):
        return status == "COMPLETED"
    return bool(block.first("COMPLETED")) or block.number("PERCENT-COMPLETE") == 100


def _completed_at(block: Block, calendar: Calendar, view: View) -> datetime | None:
    """When it was completed, if that is known and not before the view's start."""
    stamp = stamp_of(block, "COMPLETED") or stamp_of(block, "LAST-MODIFIED")
    if stamp is None or shifted(stamp.wall, 2 * DAY).replace(tzinfo=UTC) < view.start:
        return None
    if stamp.is_date:
        day = stamp.wall.date()
        return view.midnight(day) if day >= view.start.astimezone(view.zone).date() else None
    at = stamp.wall.replace(tzinfo=calendar.zones.get(stamp.tzid)).astimezone(UTC)
    return at if at >= view.start else None
