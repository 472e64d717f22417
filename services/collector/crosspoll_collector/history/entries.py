"""The rows of a table as they were written, before any date is given a meaning."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from functools import lru_cache

from crosspoll_collector.history.limits import bad_line
from crosspoll_collector.history.stamps import Stamp, parse_duration, parse_stamp
from crosspoll_collector.history.table import Table
from crosspoll_collector.readers.text import one_line, quoted
from crosspoll_common.errors import Problem

Notes = defaultdict[str, list[int]]
"""The lines to which each warning applies. Its {} stands for them."""

_TOTAL = re.compile(r"(grand |sub-?)?totals?\b.*|(sum|summe|gesamt|count)\W*", re.I)
_DATED = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d{4}")
_NOTHING = re.compile(r"[-\u2013\u2014]|\(?(no|without) (project|description)\)?", re.I)
_name = lru_cache(maxsize=4096)(one_line)


@dataclass(slots=True)
class Entry:
    line: int
    user: str
    action: str
    place: str
    written: str
    start: Stamp
    end: Stamp | None
    duration: timedelta | None


def read_entries(table: Table, zone: tzinfo, notes: Notes) -> list[Entry]:
    entries: list[Entry] = []
    for line, cells in table.records():
        fields = table.columns.pick(cells)
        written = f"{fields.get('date', '')} {fields.get('time', '')}".strip()
        if _TOTAL.fullmatch(next(filter(None, cells))) and not _DATED.search(written):
            notes["Skipped the total on {}."].append(line)
        elif action := _action(fields, table.columns.from_toggl):
            entries.append(_entry(line, action, written, fields, zone))
        elif written and table.columns.from_toggl:
            notes["Skipped {}, with neither a project nor a description."].append(line)
        elif not written and line == table.header_line + 1:
            notes["Skipped {} as part of the header."].append(line)
        else:
            row = quoted(table.delimiter.join(cells))
            raise bad_line(line, f"{row} has no action. Fill it in, or delete the row.")
    if not entries:
        raise Problem("The file has a header but no activities. Export a range that has some.")
    if all(len(entry.written) == 5 for entry in entries):  # Whole serials are not all midnights.
        raise bad_time(entries[0].line, entries[0].written, "is only a date. Add the time of day")
    return entries


def bad_time(line: int, written: str, complaint: object) -> Problem:
    return bad_line(line, f"the time {quoted(written)} {complaint}.")


def _action(fields: Mapping[str, str], from_toggl: bool) -> str:
    if not from_toggl:
        return _name(fields.get("action", ""))
    names = (_name(fields.get(role, "")) for role in ("project", "description", "action"))
    return next((name for name in names if name and not _NOTHING.fullmatch(name)), "")


def _entry(line: int, action: str, written: str, fields: Mapping[str, str], zone: tzinfo) -> Entry:
    if not written:
        raise bad_line(line, f"{quoted(action)} has no time. Fill it in, or delete the row.")
    start = _stamp(line, fields.get("time", ""), fields.get("date", ""), zone)
    if not start.day:
        raise bad_time(line, written, "has no date. Write it like 2026-03-14 08:30")
    if start.day in fields.get("time", ""):
        written = fields["time"]  # Any date column only repeats it.
    end_time = fields.get("end_time", "").strip("-")
    end = _stamp(line, end_time, fields.get("end_date", ""), zone) if end_time else None
    duration = parse_duration(fields["duration"]) if "duration" in fields and not end else None
    user, place = _name(fields.get("user", "")), _name(fields.get("place", ""))
    return Entry(line, user, action, place, written, start, end, duration)


def _stamp(line: int, time: str, date: str, zone: tzinfo) -> Stamp:
    try:
        return parse_stamp(time, date, zone)
    except ValueError as error:
        raise bad_time(line, f"{date} {time}", error) from error
