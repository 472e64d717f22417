import gzip
import io
import zipfile

import pytest

from crosspoll_collector.readers import MAX_BYTES
from crosspoll_common.errors import Problem
from tests.unit.readers.samples import (
    SAVED_AS,
    calendar,
    event,
    folded_inside_characters,
    read,
    starts,
)

START = "DTSTART:20261202T100000Z"
CAFE = calendar(event(START, "SUMMARY:Café with Zoë\\, 5 €"))


def zipped(files: dict[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_calendar_reads_the_same_however_it_was_saved(saved_as: str) -> None:
    assert read(SAVED_AS[saved_as](CAFE)).events[0].summary == "Café with Zoë, 5 €"


def test_a_fold_may_split_a_character() -> None:
    assert read(folded_inside_characters(CAFE)) == read(CAFE)


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Встреча команды по бюджету", "cp1251"), ("来週の会議の準備をお願いします", "cp932")],
)
def test_other_scripts_are_recognised_in_their_code_pages(title: str, encoding: str) -> None:
    content = calendar(event(START, f"SUMMARY:{title}")).encode(encoding)
    assert read(content).events[0].summary == title


@pytest.mark.parametrize(
    ("content", "filename", "named"),
    [
        (b"<!DOCTYPE html><html><form>Sign in</form></html>", "todo.txt", "sign-in page"),
        (f"<html><pre>\n{CAFE}</pre></html>".encode(), "", "HTML"),
        (b'{"error": "expired"}', "", "JSON"),
        (b'<?xml version="1.0"?><error/>', "", "XML"),
        (b"Subject,Start Date,Start Time\nLunch,12/02/2026,12:00\n", "export.txt", "CSV"),
        (b"%PDF-1.7\n", "a.ics", "PDF"),
        (bytes(range(256)), "", "binary"),
        (bytes(300), "todo.txt", "binary"),
        (gzip.compress(CAFE.encode(), mtime=0), "", "gzip"),
        (b"BEGIN:VCARD\nFN:Bo\nEND:VCARD\n", "", "contacts"),
        (b"https://example.com/feed.ics\n", "link.txt", "a link"),
        (b"Unauthorized", "", "plain text"),
        (b"Not found", "basic.ics", "no BEGIN:VCALENDAR"),
        (b"", "work.ics", "empty"),
        (b"\r\n", "", "empty"),
        (b"PK\x03\x04 and no more", "", "Unzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_file_is_refused_by_name(content: bytes, filename: str, named: str) -> None:
    with pytest.raises(Problem, match=named):
        read(content, filename=filename)


def test_a_download_cut_at_any_point_is_refused() -> None:
    whole = CAFE.strip().encode()
    for length in range(len(whole)):
        with pytest.raises(Problem):
            read(whole[:length])


def test_a_file_over_the_limit_is_refused() -> None:
    with pytest.raises(Problem, match="32 MB"):
        read(bytes(MAX_BYTES + 1))


def test_a_zip_of_calendars_is_read_as_one() -> None:
    other = calendar(event("DTSTART:20261203T100000Z", uid="two"))
    reading = read(zipped({"work.ics": CAFE, "home/family.ics": other, "notes.txt": "x"}))
    assert starts(reading) == ["12-02 10:00", "12-03 10:00"]


def test_a_zip_is_measured_by_what_it_unpacks_to() -> None:
    with pytest.raises(Problem, match="32 MB"):
        read(zipped({"a.ics": bytes(MAX_BYTES + 1)}))


def test_several_calendars_in_a_file_each_keep_their_own_header() -> None:
    cancelled = calendar("METHOD:CANCEL", event("DTSTART:20261203T100000Z", uid="two"))
    assert [found.cancelled for found in read(CAFE + cancelled).events] == [False, True]


def test_a_calendar_without_entries_is_valid() -> None:
    reading = read(calendar("X-WR-CALNAME:Work"))
    assert (reading.kind, reading.name, reading.events) == ("calendar", "Work", ())


def test_a_forgotten_end_costs_no_entry() -> None:
    unclosed = event(START).removesuffix("END:VEVENT")
    assert len(read(calendar(unclosed, event(START, uid="two"))).events) == 2


def test_an_alarm_does_not_lend_its_properties_to_its_event() -> None:
    alarm = "BEGIN:VALARM", "SUMMARY:Ring", "ATTENDEE:mailto:bo@example.com", "END:VALARM"
    (found,) = read(calendar(event(*alarm, START, "SUMMARY:Lunch"))).events
    assert (found.summary, found.people) == ("Lunch", ())


@pytest.mark.parametrize(
    "flaw",
    [
        ["DTSTART:next week"],
        ["DTSTART:20260230T100000"],
        ["LOCATION:Nowhen"],
        [START, "DURATION:long"],
        [START, "RRULE:FREQ=SOMETIMES"],
        [START, "RRULE:FREQ=MONTHLY;BYDAY=9MO"],
        [START, "RRULE:RSCALE=HEBREW;FREQ=YEARLY"],
    ],
)
def test_a_malformed_entry_is_named_and_the_rest_is_kept(flaw: list[str]) -> None:
    reading = read(calendar(event("SUMMARY:Broken", *flaw, uid="bad"), event(START)))
    assert starts(reading) == ["12-02 10:00"]
    assert ['"Broken"' in warning for warning in reading.warnings] == [True]


def test_a_flood_of_warnings_is_abridged() -> None:
    reading = read(calendar(*(event(uid=str(n)) for n in range(50))))
    assert reading.warnings[20:] == ("Skipped 30 more.",)


def test_deep_nesting_is_refused() -> None:
    with pytest.raises(Problem, match="nested"):
        read(calendar(*["BEGIN:X"] * 5_000))
