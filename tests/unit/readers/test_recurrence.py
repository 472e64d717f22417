import pytest

from crosspoll_common.errors import Problem
from tests.unit.readers.samples import calendar, event, read, spans, starts

DAILY = "DTSTART:20261201T100000Z", "DURATION:PT1H", "RRULE:FREQ=DAILY;COUNT=3"
MOVED = event("RECURRENCE-ID:20261202T100000Z", "DTSTART:20261205T150000Z", "SEQUENCE:2")
SIXTY = ",".join(map(str, range(60)))


def ids(*entries: str) -> list[str]:
    return [found.id for found in read(calendar(*entries)).events]


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        (["RRULE:FREQ=DAILY;UNTIL=20261203"], [1, 2, 3]),
        (["RRULE:FREQ=DAILY;UNTIL=20261203T095959Z"], [1, 2]),
        (["RRULE:FREQ=DAILY;UNTIL=20261103T000000Z"], []),
        (["RRULE:freq=weekly; byday=TU, FR;COUNT=-1;"], [1, 4]),
        (["RRULE:FREQ=WEEKLY;BYDAY=TH"], [1, 3]),
        (["RRULE:FREQ=MONTHLY;BYDAY=1WE,FR"], [1, 2, 4]),
        (["RRULE:FREQ=DAILY;COUNT=4", "EXDATE:20261201T100000Z,20261203T100000Z"], [2, 4]),
        (["RRULE:FREQ=DAILY;COUNT=3", "EXDATE;TZID=Europe/Berlin:20261202T110000"], [1, 3]),
        (["RRULE:FREQ=DAILY;COUNT=3", "EXDATE;VALUE=DATE:20261202", "EXDATE:"], [1, 3]),
        (["RRULE:FREQ=DAILY", "EXRULE:FREQ=WEEKLY;BYDAY=SA,SU"], [1, 2, 3, 4, 7]),
        (["RDATE:20261204T100000Z", "RDATE;VALUE=DATE:20261206"], [1, 4, 6]),
    ],
)
def test_a_series_falls_on_the_days_that_it_names(lines: list[str], days: list[int]) -> None:
    reading = read(calendar(event("DTSTART:20261201T100000Z", *lines)))
    assert starts(reading) == [f"12-{day:02} 10:00" for day in days]


def test_an_added_period_has_its_own_length() -> None:
    content = calendar(event("DTSTART:20200101T100000Z", "RDATE;VALUE=PERIOD:20261130T090000Z/P3D"))
    assert spans(read(content)) == ["11-30 09:00 to 12-03 09:00"]


def test_an_exclusion_takes_one_occurrence_of_an_hourly_series() -> None:
    hourly = "DTSTART;TZID=Europe/Berlin:20261202T090000", "RRULE:FREQ=HOURLY;COUNT=3"
    content = calendar(event(*hourly, "EXDATE;TZID=Europe/Berlin:20261202T100000"))
    assert starts(read(content)) == ["12-02 08:00", "12-02 10:00"]


@pytest.mark.parametrize("until", ["20261202T230000Z", "20261203T080000Z", "20261203T235959Z"])
def test_an_all_day_series_ends_on_the_day_that_its_producer_meant(until: str) -> None:
    content = calendar(event("DTSTART;VALUE=DATE:20261202", f"RRULE:FREQ=DAILY;UNTIL={until}"))
    assert starts(read(content)) == ["12-02 00:00", "12-03 00:00"]


@pytest.mark.parametrize(
    "original", [":20261202T100000Z", ";TZID=Asia/Tokyo:20261202T190000", ";VALUE=DATE:20261202"]
)
def test_a_moved_occurrence_leaves_its_slot_and_keeps_its_id(original: str) -> None:
    moved = event(f"RECURRENCE-ID{original}", "DTSTART:20261205T150000Z")
    assert starts(read(calendar(moved, event(*DAILY)))) == [
        "12-01 10:00",
        "12-03 10:00",
        "12-05 15:00",
    ]
    assert ids(moved, event(*DAILY))[2] == ids(event(*DAILY))[1]


def test_an_occurrence_moves_into_the_window_and_out_of_it() -> None:
    content = calendar(event(*DAILY), MOVED)
    assert starts(read(content, "2026-12-05", "2026-12-06")) == ["12-05 15:00"]
    assert starts(read(content, "2026-12-02", "2026-12-03")) == []


def test_an_override_without_its_master_has_the_id_it_has_with_it() -> None:
    assert ids(MOVED) == ids(event(*DAILY), MOVED)[2:]


def test_this_and_future_moves_the_rest_of_the_series() -> None:
    later = event(
        "RECURRENCE-ID;RANGE=THISANDFUTURE:20261202T100000Z",
        "DTSTART:20261202T140000Z",
        "DURATION:PT2H",
    )
    assert spans(read(calendar(event(*DAILY), later))) == [
        "12-01 10:00 to 12-01 11:00",
        "12-02 14:00 to 12-02 16:00",
        "12-03 14:00 to 12-03 16:00",
    ]
    assert ids(event(*DAILY), later) == ids(event(*DAILY))


def test_a_cancelled_occurrence_is_kept_and_marked() -> None:
    cancellation = event("RECURRENCE-ID:20261202T100000Z", "STATUS:CANCELLED")
    events = read(calendar(event(*DAILY, "SUMMARY:Stand-up"), cancellation)).events
    assert [found.cancelled for found in events] == [False, True, False]
    assert {found.summary for found in events} == {"Stand-up"}


def test_a_series_that_changes_its_hour_keeps_its_ids() -> None:
    assert ids(event("DTSTART:20261201T160000Z", *DAILY[1:])) == ids(event(*DAILY))


def test_a_single_event_keeps_its_id_wherever_it_moves() -> None:
    assert ids(event("DTSTART:20261202T100000Z")) == ids(event("DTSTART:20261206T180000Z"))


def test_occurrences_on_one_day_have_their_own_ids() -> None:
    assert len(set(ids(event(*DAILY, "RDATE:20261202T150000Z")))) == 4


def test_the_highest_sequence_wins() -> None:
    old, new = event("DTSTART:20261202T100000Z"), event("DTSTART:20261203T100000Z", "SEQUENCE:1")
    assert [(f.start.day, f.revision) for f in read(calendar(new, old)).events] == [(3, 1)]


@pytest.mark.parametrize("uid", ["shared", ""])
def test_events_that_share_or_lack_a_uid_are_all_kept(uid: str) -> None:
    assert len(set(ids(*(event(f"DTSTART:2026120{day}T100000Z", uid=uid) for day in "23")))) == 2


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=SECONDLY",
        "FREQ=MINUTELY",
        "FREQ=MINUTELY;COUNT=999999999999",
        f"FREQ=DAILY;BYMINUTE={SIXTY};BYSECOND={SIXTY}",
    ],
    ids=lambda rule: rule[:30],
)
def test_a_recurrence_that_is_too_frequent_is_an_error(rule: str) -> None:
    with pytest.raises(Problem, match='"Tick" is too frequent'):
        read(calendar(event("SUMMARY:Tick", "DTSTART:20200101T000000Z", f"RRULE:{rule}")))


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("FREQ=HOURLY", 7 * 24),
        ("FREQ=DAILY;COUNT=999999999999", 7),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=5", 0),
        ("FREQ=HOURLY;BYSETPOS=2", 0),
        ("FREQ=SECONDLY;COUNT=100000", 0),
        ("FREQ=WEEKLY;INTERVAL=99999999999999", 0),
    ],
)
def test_an_ancient_or_barren_rule_is_read_all_the_same(rule: str, count: int) -> None:
    reading = read(calendar(event("DTSTART:16010101T000000Z", f"RRULE:{rule}")))
    assert (len(reading.events), reading.warnings) == (count, ())


def test_the_work_for_one_file_is_bounded() -> None:
    endless = "DTSTART:00020101T000000Z", "RRULE:FREQ=DAILY;COUNT=999999999"
    with pytest.raises(Problem, match="too much work"):
        read(calendar(*(event(*endless, uid=str(n)) for n in range(100))))


def test_too_many_events_are_an_error() -> None:
    with pytest.raises(Problem, match="more than 2 events"):
        read(calendar(event(*DAILY)), max_events=2)
