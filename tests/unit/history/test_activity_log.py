import io
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from crosspoll_collector.history import is_activity_log, read_activity_log, read_history, table
from crosspoll_common.errors import Problem

ZONE = ZoneInfo("America/New_York")
LOG = """user,time,action,place
ann,2026-03-04 08:30,check email,home
bob,2026-03-14 18:05,"lunch, with Zoë",
"""
TOGGL = """\
User,Email,Client,Project,Task,Description,Start date,Start time,End date,End time,Duration
Ann,a@example.com,Acme,Website,,Menu,2026-03-14,23:30:00,2026-03-15,00:30:00,01:00:00
Ann,a@example.com,,,,Planning,2026-03-16,09:00:00,2026-03-16,09:45:00,00:45:00
"""


def read(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return read_history(content, zone=ZONE, **options)


def refusal(text, **options):
    with pytest.raises(Problem) as caught:
        read(text, **options)
    return str(caught.value)


def log_of(*stamps):
    return "time;action\n" + "".join(f"{stamp};run\n" for stamp in stamps)


def times(*stamps, **options):
    return [row.activity.time.isoformat() for row in read(log_of(*stamps), **options).rows]


def contents(text):
    return [(row.user, row.activity) for row in read(text).rows]


def zipped(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, "x")
    return buffer.getvalue()


def test_a_row_keeps_its_user_its_line_and_its_time_as_written():
    first, second = read(LOG).rows
    assert (first.user, first.written, first.line) == ("ann", "2026-03-04 08:30", 2)
    assert first.activity.time == datetime(2026, 3, 4, 13, 30, tzinfo=UTC)
    assert (first.activity.place, second.activity.action) == ("home", "lunch, with Zoë")


@pytest.mark.parametrize(
    "saved",
    [
        LOG.encode("utf-8-sig"),
        LOG.encode("cp1252"),
        LOG.replace("\n", "\r"),
        LOG.replace(",", "\t").replace("\t with", ", with").encode("utf-16"),
        "sep=;\r\n" + LOG.replace(",", ";").replace("; with", ", with"),
        "My habits,,,\nKept by hand\n,,,\n" + LOG + ",,,\n\n",
        LOG + "Total,,2,\n",
        LOG.replace("\nbob", "\nUser,Time,Action,Place\n# March\nbob"),
        LOG.replace("\nann", "\n,,,(optional)\nann"),
        LOG.replace("ann,", " ann , ").replace('ë",', 'ë" '),
        LOG.replace("user,time,action,place", "Person, Time stamp ,ACTIVITY,Location (optional)"),
        "".join(f",{line},,\n" for line in LOG.splitlines()),
        f"```csv\n{LOG}```\n",
        "Action,Where,Date,Time,Who\ncheck email,home,2026-03-04,8:30 AM,ann\n"
        '"lunch, with Zoë",,14.03.26,18.05,bob',
    ],
)
def test_the_way_a_log_was_saved_makes_no_difference(saved):
    assert contents(saved) == contents(LOG)


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-03-14T18:05:00",
        "2026/3/14 18:05",
        "14/03/2026 18:05:00.250",
        "3/14/26 6:05 PM",
        "3/14/2026, 6:05\u202fp.m.",
        "14.03.26 18.05",
        "14-Mar-26 18h05",
        "Saturday, March 14th, 2026 at 6:05pm",
        "Sat Mar 14 18:05:00 2026",
        "Sat Mar 14 2026 18:05:00 GMT-0400 (Eastern Daylight Time)",
        "2026-03-14 18:05 EDT",
        "18:05 14/03/2026",
        "20260314T180500",
        "'2026-03-14 18:05",
        "1773525900",
        "1773525900000",
        "46095.7534722222",
        "46095,7534722222",
    ],
)
def test_a_time_may_be_written_in_many_ways(stamp):
    assert times(stamp) == ["2026-03-14T18:05:00-04:00"]


def test_a_time_keeps_its_own_offset():
    assert times("2026-03-14T18:05+05:30", "2026-03-14 18:05:00Z") == [
        "2026-03-14T18:05:00+05:30",
        "2026-03-14T18:05:00+00:00",
    ]


def test_a_header_may_say_that_times_are_in_utc():
    [row] = read("Time (UTC),action\n2026-03-14 18:05,run").rows
    assert row.activity.time.isoformat() == "2026-03-14T18:05:00+00:00"


def test_twelve_o_clock_is_midnight_or_noon():
    assert [t[11:16] for t in times("2026-03-14 12:10 am", "2026-03-14 12 pm")] == [
        "00:10",
        "12:00",
    ]


def test_one_row_settles_the_order_of_day_and_month_for_all():
    assert times("03/04/2026 9:00", "13/04/2026 9:00")[0].startswith("2026-04-03")
    assert times("03/04/2026 9:00", "04/13/2026 9:00")[0].startswith("2026-03-04")


def test_an_ambiguous_date_is_never_guessed():
    message = refusal(log_of("2026-03-14 9:00", "03/04/2026 9:00"))
    assert all(part in message for part in ("Line 3", "03/04/2026", "--dates dmy", "--dates mdy"))
    assert times("03/04/2026 9:00", date_order="dmy")[0].startswith("2026-04-03")
    assert times("03/04/2026 9:00", date_order="mdy")[0].startswith("2026-03-04")


def test_a_date_that_contradicts_the_order_is_refused():
    assert "but line 2 has the day" in refusal(log_of("13/04/2026 9:00", "04/13/2026 9:00"))
    assert "but --dates mdy" in refusal(log_of("13/04/2026 9:00"), date_order="mdy")


def test_a_short_year_that_may_come_first_is_not_taken_for_the_day():
    assert "or 2026-03-14" in refusal(log_of("26/03/14 9:00", "26/03/15 9:00"))


@pytest.mark.parametrize("direction", [1, -1])
def test_the_order_of_rows_settles_the_hour_that_came_twice(direction):
    stamps = [f"2026-11-01 {clock}" for clock in ("00:10", "01:40", "01:20", "01:50", "03:00")]
    offsets = [time[-5:] for time in times(*stamps[::direction])][::direction]
    assert offsets == ["04:00", "04:00", "05:00", "05:00", "05:00"]


def test_a_time_in_the_skipped_hour_moves_forward():
    assert times("2026-03-08 02:30") == ["2026-03-08T03:30:00-04:00"]


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("ann,soon,run,", '"soon" has no time of day'),
        ("ann,2026-03-15,run,", "has no time of day"),
        ("ann,08:30,run,", "has no date"),
        ("ann,2026-02-30 08:30,run,", '"2026-02-30" is not a date'),
        ("ann,0026-03-15 08:30,run,", "is not a date"),
        ("ann,2026-03-15 25:30,run,", "no such time of day"),
        ("ann,2026-03-15 08:30-09:30,run,", "a range or an offset"),
        ("ann,2026-03-15 08:30 CET,run,", "--tz"),
        ("ann,1.77353E+09,run,", "rounded by a spreadsheet"),
        ("ann,,run,", '"run" has no time'),
        ("ann,2026-03-15 08:30,,", "has no action"),
        ("ann,2026-03-15 08:30,eat, drink,home", '"home" is beyond the last column'),
        ('ann,2026-03-15 08:30,"run,\nann,2026-03-16 08:30,swim,', "not closed"),
        ("ann,2026-03-15 08:30," + "x" * 20_000, "characters long"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_refused_by_its_line(row, complaint):
    message = refusal(LOG + row)
    assert message.startswith("Line 4: ")
    assert complaint in message


def test_lines_are_counted_through_a_cell_that_has_several():
    rows = read('time,action\n2026-03-14 9:00,"read\nmail"\n\n2026-03-15 9:00,run').rows
    assert [(row.line, row.activity.action) for row in rows] == [(2, "read mail"), (5, "run")]


def test_an_action_that_looks_like_a_total_or_a_comment_is_kept():
    rows = read("action,time\nTotal Gym,2026-03-14 9:00\n# 1 priority,2026-03-15 9:00").rows
    assert len(rows) == 2


def test_a_user_is_the_same_in_any_case_and_a_missing_one_is_pointed_out():
    log = read(LOG + "ANN,2026-03-15 9:00,run,\n,2026-03-16 9:00,run,")
    assert [row.user for row in log.rows] == ["ann", "bob", "ann", ""]
    assert log.warnings == ("No user is named on line 5.",)


def test_a_toggl_entry_is_work_on_its_project_or_else_its_description():
    late, early = (row.activity for row in read(TOGGL).rows)
    assert (late.kind, late.action, early.action) == ("work", "Website", "Planning")
    assert late.until == datetime(2026, 3, 15, 0, 30, tzinfo=ZONE)
    assert read(TOGGL).rows[0].written == "2026-03-14 23:30:00"


@pytest.mark.parametrize(
    "export",
    [
        TOGGL.replace("User", "Member").replace("End ", "Stop ").replace(",,,,", ",-,-,-,"),
        TOGGL.replace("End date", "Tags"),
        TOGGL.replace("End date,End time", "Tags,Amount"),
        TOGGL.replace("2026-03-14,23:30:00", "46095,0.979166667"),
        TOGGL.replace("2026-03-14,23:30:00", "3/14/2026 0:00,11:30:00 PM"),
        TOGGL + "Total,,,,,,,,,,01:45:00\n",
    ],
)
def test_toggl_exports_of_other_shapes_read_the_same(export):
    assert contents(export) == contents(TOGGL)


def test_a_toggl_entry_with_no_name_is_skipped_aloud():
    log = read(TOGGL.replace("Planning", ""))
    assert len(log.rows) == 1
    assert "line 3" in log.warnings[0]


def test_a_toggl_entry_may_end_earlier_on_the_clock_only_as_the_clocks_go_back():
    header = "Project,Start date,Start time,End date,End time\n"
    [row] = read(header + "Site,2026-11-01,01:50,2026-11-01,01:10").rows
    assert row.activity.until.timestamp() - row.activity.time.timestamp() == 20 * 60
    assert "after the row's end" in refusal(header + "Site,2026-11-02,01:50,2026-11-02,01:10")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (zipped("xl/workbook.xml"), ".xlsx"),
        (zipped("Index/Document.iwa"), "Numbers"),
        (zipped("log.csv"), "zip archive"),
        (b"%PDF-1.7", "PDF"),
        (b"Project,Client,Description,Duration\nSite,Acme,,01:00:00", "summary report"),
        (b"BEGIN:VCALENDAR\nEND:VCALENDAR", "a calendar"),
        (b"Subject,Start Date,Start Time,Description\nTea,3/14/2026,9:00,", "calendar saved as"),
        (b"<?xml version='1.0'?><gpx/>", "GPX"),
        (b'{"time": 1, "action": 2}', "JSON"),
        (b'// Timeline\n{"locations": []}', "JSON below other text"),
        (b"(A) Call the bank, then the vet due:2026-03-14\nx Pay rent", "task list"),
        (b"user,time\nann,2026-03-14 9:00", "no column named action"),
        (b" \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_refused_by_name(content, name):
    assert name in refusal(content)
    assert not is_activity_log(content)


def test_a_log_is_recognised_even_if_its_rows_are_bad():
    assert is_activity_log(TOGGL.encode("utf-16"))
    assert is_activity_log(log_of("soon").encode())


def test_a_log_past_a_limit_is_refused(monkeypatch):
    assert "500,000 lines" in refusal(LOG + "\n" * 500_000)
    monkeypatch.setattr(table, "MAX_LOG_BYTES", 10)
    with pytest.raises(Problem, match="too large"):
        read_activity_log(LOG.encode(), zone=ZONE)
