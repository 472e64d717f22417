"""Calendars, task lists and imported history."""

import json
from datetime import UTC, datetime, timedelta
from functools import partial

from crosspoll_collector.history import read_history
from tests.limits.limit import MB, filled, limit
from tests.support.files import zipped
from tests.unit.history.test_timeline import SEMANTIC
from tests.unit.readers import samples

BEGIN, END = b"BEGIN:VCALENDAR\n", b"END:VCALENDAR\n"
PAST_MEETING = (
    b"BEGIN:VEVENT\nUID:%07d\nDTSTART:20200302T100000Z\nDTEND:20200302T110000Z\nSUMMARY:Review\n"
    b"ATTENDEE;CN=Ben:mailto:ben@example.com\nDESCRIPTION:" + b"Notes. " * 20 + b"\nEND:VEVENT\n"
)
HEADER, ROW = b"time,action,place\n", b"2026-03-04T08:30:00Z,run,"
VISITS = json.dumps(SEMANTIC["timelineObjects"])[:-1].encode()
"""The start of a list, to be closed."""
POSITION = (
    b',{"latitudeE7": 407100000, "longitudeE7": -740000000, "accuracy": 20, "source": "WIFI", '
    b'"deviceTag": 1234567890, "platformType": "ANDROID", "timestampMs": "16%07d0000"}\n'
)


def past_meetings(size):
    return filled(size, PAST_MEETING, BEGIN, END, padding=b"\n")


def _calendar(content):
    return partial(samples.read, content, filename="work.ics")


def _todo_txt(content):
    return partial(samples.read, content, filename="todo.txt")


def _history(content):
    return partial(read_history, content, zone=UTC)


def _times(count, apart):
    return (datetime(2026, 12, 1, tzinfo=UTC) + number * apart for number in range(count))


@limit(32 * MB, "limit is 32 MB", megabytes=512)
def calendar_bytes(size):
    return _calendar(past_meetings(size))


@limit(32 * MB, "limit is 32 MB", far=256 * MB, megabytes=512)
def calendar_bytes_unpacked(size):
    return _calendar(zipped({"work.ics": past_meetings(size)}))


@limit(500, "over 500 calendars")
def calendars_in_a_zip(count):
    return _calendar(zipped({f"{number}.ics": BEGIN + END for number in range(count)}))


@limit(1_500_000, "1,500,000 lines", far=10_000_000)
def calendar_lines(count):
    return _calendar(BEGIN + b"X:\n" * (count - 2) + END)


@limit(1_500_000, "1,500,000 lines", far=10_000_000)
def calendar_lines_in_a_zip(count):
    share, rest = divmod(count, 10)
    files = [BEGIN + b"X:\n" * (share + (number < rest) - 2) + END for number in range(10)]
    return _calendar(zipped({f"{number}.ics": file for number, file in enumerate(files)}))


@limit(150_000, "150,000 components", far=700_000, refused_in=10)
def calendar_components(count):
    return _calendar(BEGIN + b"BEGIN:X\nEND:X\n" * (count - 1) + END)


@limit(150_000, "150,000 components", far=700_000, refused_in=10)
def calendar_components_in_a_zip(count):
    share, rest = divmod(count, 10)
    files = [BEGIN + b"BEGIN:X\nEND:X\n" * (share + (n < rest) - 1) + END for n in range(10)]
    return _calendar(zipped({f"{number}.ics": file for number, file in enumerate(files)}))


@limit(10, "nested too deeply", far=100_000)
def calendar_nesting(depth):
    return _calendar(BEGIN + b"BEGIN:X\n" * (depth - 1) + b"END:X\n" * (depth - 1) + END)


@limit(20_000, "20,000 events", far=100_000, refused_in=10)
def calendar_occurrences(count):
    starts = enumerate(_times(count, timedelta(seconds=5)))
    events = (samples.event(f"DTSTART:{at:%Y%m%dT%H%M%SZ}", uid=str(n)) for n, at in starts)
    return _calendar(samples.calendar(*events).encode())


@limit(288, "288 times a day", far=86_400)
def calendar_repeats_a_day(count):
    rule = f"RRULE:FREQ=SECONDLY;INTERVAL={86_400 // count}"
    return _calendar(samples.calendar(samples.event("DTSTART:20261201T000000Z", rule)).encode())


@limit(5_000, "5,000 open tasks", far=100_000, refused_in=10)
def calendar_open_tasks(count):
    tasks = (samples.todo("SUMMARY:Pay", uid=str(number)) for number in range(count))
    return _calendar(samples.calendar(*tasks).encode())


@limit(2 * MB, "2 MB")
def todo_txt_bytes(size):
    return _todo_txt(filled(size, b"x 2026-12-02 Call Ben %07d +sale @phone\n"))


@limit(10_000, "Line 1 has over 10,000 characters", far=2 * MB)
def todo_txt_line(length):
    return _todo_txt(filled(length, b"+sale "))


@limit(5_000, "5,000 open tasks", far=100_000)
def todo_txt_open_tasks(count):
    return _todo_txt(b"".join(b"Call %d\n" % number for number in range(count)))


@limit(128 * MB, "limit is 128 MB", megabytes=2_048, seconds=60)
def csv_bytes(size):
    return _history(filled(size, ROW + b"the park " * 30 + b"%07d\n", HEADER))


@limit(500_000, "500,000 lines", far=4_000_000, megabytes=1_024, seconds=60)
def csv_lines(count):
    times = _times(count - 1, timedelta(minutes=-1))
    return _history(HEADER + "".join(f"{time.isoformat()},run,\n" for time in times).encode())


@limit(20_000, "Line 2: .* 20,000 characters", far=64 * MB)
def csv_line(length):
    return _history(HEADER + ROW.ljust(length, b"a"))


@limit(512 * MB, "limit is 512 MB", megabytes=2_048, seconds=180)
def timeline_bytes(size):
    return _history(filled(size, POSITION, VISITS, b"]"))


@limit(512 * MB, "limit is 512 MB", megabytes=2_048, seconds=60)
def timeline_bytes_unpacked(size):
    return _history(zipped({"a.json": filled(size, b"\n", VISITS, b"]")}))


@limit(5_000_000, "5,000,000 entries", seconds=90, refused_in=60)
def timeline_entries(count):
    return _history(VISITS + b",{}" * (count - len(SEMANTIC["timelineObjects"])) + b"]")


# It takes parsing 8 MB to know, and these are two million lists.
@limit(4 * MB, "an entry is over 4 MB", far=64 * MB, megabytes=384, refused_in=5)
def timeline_entry(size):
    return _history(VISITS + b"," + filled(size, b"[1],", b'{"a": [', b"1]}") + b"]")


@limit(2_000, "over 2,000 JSON files")
def timeline_files_in_a_zip(count):
    return _history(zipped({f"{number}.json": VISITS + b"]" for number in range(count)}))
