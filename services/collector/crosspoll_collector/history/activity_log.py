"""An activity log: our own CSV, or Toggl's detailed export."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

from crosspoll_collector.history.clock_changes import after, is_unclear, not_before, unfold
from crosspoll_collector.history.days import DateOrder, settle_order
from crosspoll_collector.history.entries import Entry, Notes, bad_time, read_entries
from crosspoll_collector.history.limits import on_lines
from crosspoll_collector.history.stamps import Stamp
from crosspoll_collector.history.table import read_table
from crosspoll_events.activities import Activity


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


def read_activity_log(
    content: bytes, *, zone: tzinfo, date_order: DateOrder | None = None
) -> ActivityLog:
    table = read_table(content)
    zone = UTC if table.columns.in_utc else zone
    notes: Notes = defaultdict(list)
    entries = read_entries(table, zone, notes)
    _spell_users_alike(entries)
    dates = settle_order(_written_days(entries), date_order)
    rows = []
    for entry, start in zip(entries, _starts(entries, dates, zone), strict=True):
        activity = Activity(
            time=start,
            action=entry.action,
            kind="work" if table.columns.from_toggl else "action",
            place=entry.place,
            until=_until(entry, start, dates),
        )
        rows.append(Row(entry.user, activity, entry.written, entry.line))

    notes["The clocks went back around {}, so the order of the rows decided the hour."] = [
        row.line for row in rows if is_unclear(row.activity.time)
    ]
    if any(row.user for row in rows):
        notes["No user is named on {}."] = [row.line for row in rows if not row.user]
    if "zone" in table.columns.positions and not all(e.start.clock.tzinfo for e in entries):
        notes["The time zone column on {} is not read. Name the zone with --tz."] = [
            table.header_line
        ]
    warnings = (note.format(on_lines(lines)) for note, lines in notes.items() if lines)
    return ActivityLog(tuple(rows), tuple(warnings))


def _spell_users_alike(entries: list[Entry]) -> None:
    spellings: dict[str, str] = {}
    for entry in entries:
        entry.user = spellings.setdefault(entry.user.casefold(), entry.user)


def _written_days(entries: list[Entry]) -> dict[str, int]:
    lines: dict[str, int] = {}
    for entry in entries:
        lines.setdefault(entry.start.day, entry.line)
        if entry.end and entry.end.day:
            lines.setdefault(entry.end.day, entry.line)
    return lines


def _starts(entries: list[Entry], dates: Mapping[str, date], zone: tzinfo) -> list[datetime]:
    by_user: dict[str, list[datetime]] = defaultdict(list)
    for entry in entries:
        by_user[entry.user].append(_moment(entry, entry.start, dates[entry.start.day], zone))
    placed = {user: iter(unfold(moments)) for user, moments in by_user.items()}
    return [next(placed[entry.user]) for entry in entries]


def _until(entry: Entry, start: datetime, dates: Mapping[str, date]) -> datetime | None:
    if not entry.end:
        return None if entry.duration is None else after(start, entry.duration)
    day = dates.get(entry.end.day, start.date())
    end = not_before(start, _moment(entry, entry.end, day, start.tzinfo or UTC))
    if end.timestamp() >= start.timestamp():
        return end
    if not entry.end.day:
        return end + timedelta(days=1)
    raise bad_time(
        entry.line, entry.written, f"is after the row's end, {end:%Y-%m-%d %H:%M}. Correct either"
    )


def _moment(entry: Entry, stamp: Stamp, day: date, zone: tzinfo) -> datetime:
    try:
        return stamp.on(day, zone)
    except ValueError as error:
        raise bad_time(entry.line, entry.written, error) from error
