"""An activity log: our own CSV, or Toggl's detailed export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache

from crosspoll_collector.history.clock_changes import after, is_unclear, not_before, unfold
from crosspoll_collector.history.days import DateOrder, settle_order
from crosspoll_collector.history.limits import bad_line, on_lines
from crosspoll_collector.history.stamps import Stamp, parse_duration, parse_stamp
from crosspoll_collector.history.table import read_table
from crosspoll_collector.readers.text import one_line, quoted
from crosspoll_common.errors import Problem
from crosspoll_events.activities import Activity

_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|summe|gesamt|count)\b", re.I)
_NOTHING = re.compile(r"[-\u2013\u2014]|\(?(no|without) (project|description)\)?", re.I)
_name = lru_cache(maxsize=4096)(one_line)


@dataclass(frozen=True, slots=True)
class Row:
    user: str
    """Empty if the file does not say."""
    activity: Activity
    written: str
    """The time, as the file wrote it."""
    line: int


@dataclass(frozen=True)
class ActivityLog:
    rows: tuple[Row, ...]
    """In file order."""
    warnings: tuple[str, ...] = ()


@dataclass(slots=True)
class _Entry:
    """A row whose dates are still as they were written."""

    line: int
    user: str
    action: str
    place: str
    written: str
    start: Stamp
    end: Stamp | None
    duration: timedelta | None


def read_activity_log(
    content: bytes, *, zone: tzinfo, date_order: DateOrder | None = None
) -> ActivityLog:
    table = read_table(content)
    from_toggl = table.columns.from_toggl
    entries: list[_Entry] = []
    notes: dict[str, list[int]] = defaultdict(list)
    for line, cells in table.records():
        fields = table.columns.pick(cells)
        if _is_total(cells, fields):
            notes["Skipped the total on {}."].append(line)
        elif action := _action(fields, from_toggl):
            entries.append(_entry(line, action, fields, zone))
        elif from_toggl and _written(fields):
            notes["Skipped {}, with neither a project nor a description."].append(line)
        else:
            row = quoted(table.delimiter.join(cells))
            raise bad_line(line, f"{row} has no action. Fill it in, or delete the row.")
    if not entries:
        raise Problem("The file has a header but no activities. Export a range that has some.")

    dates = settle_order(_written_days(entries), date_order)
    rows = []
    for entry, start in zip(entries, _starts(entries, dates, zone), strict=True):
        if is_unclear(start):
            notes["The clocks went back around {}; the rows' order decided the hour."].append(
                entry.line
            )
        activity = Activity(
            time=start,
            action=entry.action,
            kind="work" if from_toggl else "action",
            place=entry.place,
            until=_until(entry, start, dates, zone),
        )
        rows.append(Row(entry.user, activity, entry.written, entry.line))
    if any(row.user for row in rows):
        notes["No user is named on {}."] = [row.line for row in rows if not row.user]
    warnings = (note.format(on_lines(lines)) for note, lines in notes.items() if lines)
    return ActivityLog(tuple(rows), tuple(warnings))


def _is_total(cells: list[str], fields: Mapping[str, str]) -> bool:
    if not _TOTAL.match(next(filter(None, cells))):
        return False
    return not re.search(r"\d[-/.]\w+[-/.]\d|\d{4}", _written(fields))


def _action(fields: Mapping[str, str], from_toggl: bool) -> str:
    if not from_toggl:
        return _name(fields.get("action", ""))
    names = (_name(fields.get(role, "")) for role in ("project", "description", "action"))
    return next((name for name in names if name and not _NOTHING.fullmatch(name)), "")


def _written(fields: Mapping[str, str]) -> str:
    return f"{fields.get('date', '')} {fields.get('time', '')}".strip()


def _entry(line: int, action: str, fields: Mapping[str, str], zone: tzinfo) -> _Entry:
    written = _written(fields)
    if not written:
        raise bad_line(line, f"{quoted(action)} has no time. Fill it in, or delete the row.")
    with _blaming(line, written):
        start = parse_stamp(fields.get("time", ""), fields.get("date", ""), zone)
        if not start.day:
            raise ValueError("has no date. Write it like 2026-03-14 08:30")
    end = None
    if end_time := fields.get("end_time", "").strip("-"):
        with _blaming(line, end_time):
            end = parse_stamp(end_time, fields.get("end_date", ""), zone)
    user, place = _name(fields.get("user", "")), _name(fields.get("place", ""))
    duration = None if end else parse_duration(fields.get("duration", ""))
    return _Entry(line, user, action, place, written, start, end, duration)


def _written_days(entries: list[_Entry]) -> dict[str, int]:
    lines: dict[str, int] = {}
    for entry in entries:
        lines.setdefault(entry.start.day, entry.line)
        if entry.end and entry.end.day:
            lines.setdefault(entry.end.day, entry.line)
    return lines


def _starts(entries: list[_Entry], dates: Mapping[str, date], zone: tzinfo) -> list[datetime]:
    by_user: dict[str, list[datetime]] = defaultdict(list)
    for entry in entries:
        with _blaming(entry.line, entry.written):
            by_user[entry.user].append(entry.start.on(dates[entry.start.day], zone))
    placed = {user: iter(unfold(moments)) for user, moments in by_user.items()}
    return [next(placed[entry.user]) for entry in entries]


def _until(
    entry: _Entry, start: datetime, dates: Mapping[str, date], zone: tzinfo
) -> datetime | None:
    if not entry.end:
        return None if entry.duration is None else after(start, entry.duration)
    with _blaming(entry.line, f"{entry.end.day} {entry.end.clock}"):
        end = entry.end.on(dates.get(entry.end.day, start.date()), start.tzinfo or zone)
        if not entry.end.day and not_before(start, end).timestamp() < start.timestamp():
            end += timedelta(days=1)
        end = not_before(start, end)
        if end.timestamp() < start.timestamp():
            raise ValueError(f"ends a row that starts later, at {entry.written}. Correct either")
    return end


@contextmanager
def _blaming(line: int, written: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise bad_line(line, f"the time {quoted(written)} {error}.") from error
