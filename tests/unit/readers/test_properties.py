"""What holds for any input."""

from datetime import datetime, timedelta
from itertools import takewhile
from random import Random

from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from crosspoll_collector.readers.ical.budget import Budget
from crosspoll_collector.readers.ical.patterns import parse_pattern
from crosspoll_collector.readers.ical.rules import Rule
from crosspoll_common.errors import Problem
from tests.unit.readers.samples import ME, calendar, component, event, read, todo

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)

STAMPS = st.sampled_from(
    [
        ":20261202T100000Z",
        ":20261203T100000",
        ":00010101T000000Z",
        ":99991231T235959",
        ";VALUE=DATE:20261202",
        ";VALUE=DATE:99991231",
        ";TZID=Pacific/Kiritimati:00010101T000000",
        ";TZID=Eastern Standard Time:20261101T013000",
        ";RANGE=THISANDFUTURE:20261203T100000Z",
        ":20261202T100000Z/PT1H",
    ]
)
TIMES = ["DTSTART", "DTEND", "DUE", "EXDATE", "RDATE", "RECURRENCE-ID", "COMPLETED"]
TEXTS = ["SUMMARY:", "URL:http://", "ATTENDEE;CN=", "ORGANIZER:", "SEQUENCE:", "RRULE:", "END:", ""]
LINES = st.one_of(
    st.builds(str.__add__, st.sampled_from(TIMES), STAMPS),
    st.builds(str.__add__, st.sampled_from(TEXTS), st.text(max_size=20)),
    st.sampled_from(
        ["RRULE:FREQ=YEARLY", "RRULE:FREQ=DAILY;COUNT=9", "DURATION:-P1D", "DURATION:P9999999D"]
    ),
)
ENTRIES = st.builds(
    lambda kind, start, lines: kind(f"DTSTART{start}", *lines, uid="one"),
    st.sampled_from([event, todo]),
    STAMPS,
    st.lists(LINES, max_size=5),
)
WORDS = st.sampled_from(["x ", "(A) ", "due:", "2026-12-04", "0001-01-01", "T9", " ", "+", "\n"])


def read_or_refuse(content: str | bytes, filename: str = "") -> None:
    try:
        reading = read(content, zone="Asia/Tokyo", filename=filename)
    except Problem as problem:
        assert "damaged in a way" not in str(problem)  # noqa: PT017
        return
    assert all(found.start <= found.end for found in reading.events)
    for values in (reading.events, reading.tasks):
        assert len({value.id for value in values}) == len(values)
        assert all("\\u0000" not in value.model_dump_json() for value in values)


@quick
@given(st.binary(), st.sampled_from(["", "todo.txt", "a.ics"]))
def test_any_bytes_are_read_or_refused(content: bytes, filename: str) -> None:
    read_or_refuse(content, filename)


@quick
@given(st.lists(ENTRIES, max_size=3))
def test_any_calendar_is_read_or_refused(entries: list[str]) -> None:
    read_or_refuse(calendar(*entries))


@quick
@given(st.lists(WORDS | st.text(max_size=3), max_size=12))
def test_any_task_list_is_read_or_refused(words: list[str]) -> None:
    read_or_refuse("".join(words), "todo.txt")


@settings(quick, max_examples=25)
@given(st.integers())
def test_the_order_of_a_download_and_its_stamps_make_no_difference(seed: int) -> None:
    def download(random: Random) -> str:
        guests = [f"ATTENDEE;CN=G{n}:mailto:{n % 25}@example.com" for n in range(30)]
        entries = [
            ["UID:a", "DTSTART:20261201T100000Z", "RRULE:FREQ=DAILY", *guests],
            ["UID:a", "RECURRENCE-ID:20261202T100000Z", "DTSTART:20261203T100000Z"],
            ["UID:b", "DTSTART:20261203T100000Z", "SUMMARY:One copy"],
            ["UID:b", "DTSTART:20261203T100000Z", "SUMMARY:Another copy"],
            ["DTSTART:20261203T100000Z", "SUMMARY:No UID"],
            ["SUMMARY:Broken"],
            ["SUMMARY:Broken too"],
        ]
        for lines in entries:
            lines.append(f"DTSTAMP:20261201T0{random.randrange(10)}0000Z")
            random.shuffle(lines)
        random.shuffle(entries)
        return calendar(*(component("VEVENT", *lines) for lines in entries))

    assert read(download(Random(seed)), me=[ME]) == read(download(Random(0)), me=[ME])


# Every one of these matches now and then, or dateutil would search until the year 9999.
RULES = [
    "YEARLY",
    "YEARLY;BYMONTH=3,10;BYDAY=-1SU",
    "YEARLY;BYDAY=20MO",
    "YEARLY;BYWEEKNO=1,20,-1;BYDAY=MO,SU",
    "YEARLY;BYYEARDAY=1,-100",
    "YEARLY;BYMONTH=1,6;BYDAY=MO;BYHOUR=8,9;BYSETPOS=3,-1",
    "MONTHLY",
    "MONTHLY;BYMONTHDAY=31,-3",
    "MONTHLY;BYDAY=2TU,-1FR",
    "MONTHLY;BYDAY=FR;BYMONTHDAY=13",
    "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1",
    "WEEKLY",
    "WEEKLY;BYDAY=SU,TU;WKST=SU",
    "WEEKLY;BYDAY=SU,TU;BYMONTH=1,12",
    "WEEKLY;BYDAY=MO,TH,SU;BYSETPOS=-1",
    "DAILY",
    "DAILY;BYDAY=MO,FR;BYHOUR=9,17;BYMINUTE=0,30",
    "HOURLY;BYDAY=MO;BYMINUTE=5,35",
    "HOURLY;BYHOUR=9,10,11,12,13;BYMONTHDAY=1",
]


@quick
@given(
    st.sampled_from(RULES),
    st.integers(1, 5),
    st.sampled_from(["", ";COUNT=1", ";COUNT=40"]),
    st.datetimes(datetime(2023, 1, 1), datetime(2026, 1, 1)),  # noqa: DTZ001
    st.integers(-10, 400),
)
def test_a_rule_gives_the_starts_that_dateutil_gives_unaided(
    parts: str, interval: int, count: str, start: datetime, days: int
) -> None:
    text, start = f"FREQ={parts};INTERVAL={interval}{count}", start.replace(microsecond=0)
    first = start + timedelta(days=days)
    last = first + timedelta(days=500)

    found = Rule(parse_pattern(text), start, None, Budget()).between(first, last)

    expected = takewhile(last.__ge__, rrulestr(text, dtstart=start))
    assert list(found) == [moment for moment in expected if moment >= first]
