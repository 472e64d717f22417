from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from crosspoll_common.errors import Problem
from tests.unit.readers.samples import calendar, component, event, read, spans, starts


def observance(name: str, before: str, after: str, rule: str) -> str:
    offsets = f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"
    return component(name, "DTSTART:16010101T020000", *offsets, f"RRULE:{rule}")


def fixed_zone(offset: str, rule: str = "FREQ=YEARLY") -> str:
    return component("VTIMEZONE", "TZID:Office", observance("STANDARD", offset, offset, rule))


EASTERN = component(
    "VTIMEZONE",
    "TZID:Customized Time Zone",
    observance("STANDARD", "-0400", "-0500", "FREQ=YEARLY;BYDAY=1SU;BYMONTH=11"),
    observance("DAYLIGHT", "-0500", "-0400", "FREQ=YEARLY;BYDAY=2SU;BYMONTH=3"),
)
AT_THE_OFFICE = event("DTSTART;TZID=Office:20261202T100000")


@pytest.mark.parametrize(
    ("lines", "span"),
    [
        (["DTSTART:20261202T100000Z"], "12-02 10:00 to 12-02 10:00"),
        (["DTSTART:20261202T100000", "DURATION:PT90M"], "12-02 16:00 to 12-02 17:30"),
        (["DTSTART:20261202T110000Z", "DTEND:20261202T100000Z"], "12-02 10:00 to 12-02 11:00"),
        (["DTSTART:2026-12-02T10:00:00+01:00", "DTEND:"], "12-02 09:00 to 12-02 09:00"),
        (["dtstart;value=date:20261202t1000z"], "12-02 10:00 to 12-02 10:00"),
        (["DTSTART:20261202T230000Z", "DTEND:20261202T240000Z"], "12-02 23:00 to 12-03 00:00"),
        (
            ["DTSTART;TZID=Asia/Tokyo:20261202T170000", "DTEND;TZID=US/Pacific:20261202T100000"],
            "12-02 08:00 to 12-02 18:00",
        ),
    ],
)
def test_times_are_read_as_producers_write_them(lines: list[str], span: str) -> None:
    assert spans(read(calendar(event(*lines)), zone="America/Chicago")) == [span]


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART;VALUE=DATE:20260317", "DTEND;VALUE=DATE:20260318"],
        ["DTSTART;VALUE=DATE:20260317", "DTEND;VALUE=DATE:20260317"],
        ["DTSTART;TZID=Asia/Tokyo:20260317"],
        ["DTSTART:20260317", "DURATION:P1D"],
        [
            "DTSTART;TZID=Tokyo Standard Time:20260317T000000",
            "DTEND;TZID=Tokyo Standard Time:20260318T000000",
            "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
        ],
    ],
)
def test_an_all_day_event_fills_its_day_in_the_persons_zone(lines: list[str]) -> None:
    content = calendar(event(*lines))
    reading = read(content, "2026-03-17", "2026-03-18", "America/Chicago")
    assert spans(reading) == ["03-17 05:00 to 03-18 05:00"]
    assert reading.events[0].all_day
    assert not read(content, "2026-03-18", "2026-03-19", "America/Chicago").events
    assert not read(content, "2026-03-16", "2026-03-17", "America/Chicago").events


def test_the_window_includes_its_start_and_not_its_end() -> None:
    content = calendar(
        event("DTSTART:20261130T230000Z", "DTEND:20261201T000000Z", uid="just over"),
        event("DTSTART:20261201T000000Z", uid="at the start"),
        event("DTSTART:20250101T000000Z", "DURATION:P999D", uid="throughout"),
        event("DTSTART:20261208T000000Z", uid="at the end"),
    )
    assert starts(read(content)) == ["01-01 00:00", "12-01 00:00"]


@pytest.mark.parametrize(
    ("tzid", "start"),
    [
        ("europe/berlin", "08:00"),
        ("Europe_Berlin", "08:00"),
        ("/mozilla.org/20050126_1/America/New_York", "14:00"),
        ("/example.com/Tzfile/America/Argentina/Buenos_Aires", "13:00"),
        ("Pacific Standard Time 1", "17:00"),
        ('"(UTC-05:00) Eastern Time (US & Canada)"', "14:00"),
        ("(UTC+01:00) Amsterdam\\, Berlin\\, Bern", "08:00"),
        ('"(GMT+01.00) Sarajevo/Warsaw/Zagreb"', "08:00"),
        ('"(UTC-03:00) Brasília"', "13:00"),
        ('"(UTC-07:00) Chihuahua, Mazatlan"', "17:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "09:00"),
        ('"tzone://Microsoft/Utc"', "10:00"),
        ("GMT+05:30", "04:30"),
        ("UTC+01", "09:00"),
    ],
)
def test_a_zone_is_known_by_its_name_alone(tzid: str, start: str) -> None:
    content = calendar(event(f"DTSTART;TZID={tzid}:20260702T100000"))
    assert starts(read(content, "2026-07-01", "2026-07-04")) == [f"07-02 {start}"]


def test_every_windows_zone_is_known() -> None:
    for name, key in WINDOWS_TO_OLSON.items():
        (found,) = read(calendar(event(f"DTSTART;TZID={name}:20261202T100000"))).events
        assert found.start == datetime(2026, 12, 2, 10, tzinfo=ZoneInfo(key)), name


@pytest.mark.parametrize("tzid", ["Mars/Olympus", "Customized Time Zone", "localtime", "../UTC/x"])
def test_an_unknown_zone_is_an_error(tzid: str) -> None:
    with pytest.raises(Problem, match=f'time zone "{tzid}" is unknown'):
        read(calendar(event(f"DTSTART;TZID={tzid}:20261202T100000")))


def test_an_unknown_zone_long_ago_is_no_matter() -> None:
    reading = read(calendar(event("DTSTART;TZID=Mars/Olympus:20101202T100000")))
    assert (reading.events, reading.warnings) == ((), ())


def test_one_calendars_zone_never_reaches_another() -> None:
    assert starts(read(calendar(fixed_zone("+0300"), AT_THE_OFFICE))) == ["12-02 07:00"]
    assert starts(read(calendar(AT_THE_OFFICE, fixed_zone("-0300")))) == ["12-02 13:00"]
    with pytest.raises(Problem, match="unknown"):
        read(calendar(AT_THE_OFFICE))


@pytest.mark.parametrize("rule", ["FREQ=SECONDLY", "FREQ=MINUTELY;INTERVAL=5"])
def test_a_zone_that_changes_all_the_time_is_refused(rule: str) -> None:
    with pytest.raises(Problem):
        read(calendar(fixed_zone("+0300", rule), AT_THE_OFFICE))


def test_the_calendars_own_zone_holds_floating_times_and_series_in_utc() -> None:
    content = calendar(
        "X-WR-TIMEZONE:Europe/Berlin",
        event("DTSTART:20261202T120000", uid="floating"),
        event("DTSTART:20260701T080000Z", "RRULE:FREQ=WEEKLY"),
    )
    assert starts(read(content)) == ["12-02 09:00", "12-02 11:00"]


@pytest.mark.parametrize("tzid", ["America/New_York", "Customized Time Zone"])
@pytest.mark.parametrize(
    ("start", "end", "day", "span"),
    [
        ("0130", "0200", "2026-11-01", "11-01 05:30 to 11-01 06:00"),
        ("0230", "0300", "2026-03-08", "03-08 07:30 to 03-08 08:00"),
    ],
)
def test_a_daily_time_that_clocks_repeat_or_skip_happens_once(
    tzid: str, start: str, end: str, day: str, span: str
) -> None:
    times = f"DTSTART;TZID={tzid}:20260101T{start}00", f"DTEND;TZID={tzid}:20260101T{end}00"
    content = calendar(EASTERN, event(*times, "RRULE:FREQ=DAILY"))
    assert spans(read(content, day, f"{day}T23:59", "America/New_York")) == [span]


def test_a_time_in_utc_is_exact_when_the_calendars_clocks_go_back() -> None:
    night = event("DTSTART:20261101T053000Z", "DTEND:20261101T061500Z")
    reading = read(calendar("X-WR-TIMEZONE:America/New_York", night), "2026-11-01", "2026-11-02")
    assert spans(reading) == ["11-01 05:30 to 11-01 06:15"]


def test_a_defined_zone_agrees_with_the_database_all_year() -> None:
    def year_in(tzid: str) -> list[str]:
        daily = event(
            f"DTSTART;TZID={tzid}:20250101T013000",
            "RRULE:FREQ=DAILY;UNTIL=20261202T063000Z",
            "EXDATE:20260704T053000Z",
        )
        return starts(read(calendar(EASTERN, daily), "2026-01-01", "2027-01-01"))

    assert year_in("Customized Time Zone") == year_in("America/New_York")
