"""Calendars, clocks and restarts that similar products got wrong."""

from datetime import UTC, datetime

import pytest

from crosspoll_events.predictions import PredictionProposed
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import Life, entry, invited

NO_BRIEF = {"rules.morning_brief": "off"}


def propose(life, clock, useful_until):
    """An ordinary card, named for when it was due."""
    expiry = life.instant(useful_until)
    life.until(clock).simulation.tell(
        PredictionProposed(
            key=clock, text=clock[-5:], urgency="soon", confidence=0.9, expires_at=expiry
        )
    )


def test_an_all_day_event_is_on_its_own_day_only_and_reminds_nobody():
    fair = entry("Fair", "DTSTART;VALUE=DATE:20260317", "DTEND;VALUE=DATE:20260318")
    lunch = meeting("Lunch", datetime(2026, 3, 16, 17, tzinfo=UTC), "RRULE:FREQ=DAILY")
    files = {"a.ics": calendar(fair, lunch)}
    life = Life(files, "2026-03-16 00:00", "America/Chicago", {"delivery.quiet_hours": "off"})

    cards = life.until("2026-03-19 00:00").cards()

    assert [card.title for card in cards if "Fair" in card.prediction] == ["Your Tuesday"]
    assert life.held_back() == []


def test_a_meeting_that_i_declined_gives_no_card_and_leaves_its_time_free():
    declined = meeting("Review", at("10:00"), *invited("DECLINED"))
    life = Life({"a.ics": calendar(declined, meeting("Dentist", at("10:00")))})

    assert [card.prediction for card in life.until("23:00").cards()] == [
        "1 meeting today: 10:00 Dentist.",
        "Dentist starts at 10:00.",
    ]


def test_a_meeting_that_someone_else_declined_reminds_as_usual():
    review = meeting("Review", at("10:00"), *invited("ACCEPTED", "DECLINED"))

    life = Life({"a.ics": calendar(review)}).until("23:00")

    assert life.told("meeting_soon") == [("Mon 09:45", "Review at 10:00")]


def test_cards_wait_out_quiet_hours_and_then_come_without_a_flood():
    life = Life({}, settings={"delivery.quiet_hours": "21:00-07:00"})

    for clock in ("20:59", "23:30", "2026-06-02 00:30", "07:01"):
        propose(life, clock, useful_until="2026-06-02 12:00")

    times, titles = zip(*life.until("12:00").told(), strict=True)
    assert times == ("Mon 20:59", "Tue 07:01", "Tue 07:06", "Tue 07:11")
    assert (titles[:2], sorted(titles[2:])) == (("20:59", "07:01"), ["00:30", "23:30"])


def test_quiet_hours_set_in_summer_follow_the_clock_in_winter():
    life = Life({}, "2026-07-01 00:00", "Europe/Berlin", {"delivery.quiet_hours": "13:00-14:00"})

    propose(life, "2026-11-10 13:30", useful_until="2026-11-10 13:50")

    assert life.simulation.now == datetime(2026, 11, 10, 12, 30, tzinfo=UTC)
    assert life.until("15:00").told() == []
    assert life.held_back() == [("13:30", "quiet_hours")]


@pytest.mark.parametrize(
    ("clock", "start", "end", "told"),
    [
        ("0130", "2026-10-31", "2026-11-03", ["Sat 01:15", "Sun 01:15", "Mon 01:15"]),
        ("0230", "2026-03-07", "2026-03-10", ["Sat 02:15", "Sun 03:15", "Mon 02:15"]),
    ],
)
def test_a_daily_meeting_happens_once_when_the_clocks_change(clock, start, end, told):
    backup = entry(
        "Backup", f"DTSTART;TZID=America/New_York:20260101T{clock}00", "RRULE:FREQ=DAILY"
    )

    life = Life({"a.ics": calendar(backup)}, f"{start} 00:00", "America/New_York")

    assert [time for time, _ in life.until(f"{end} 00:00").told()] == told


def test_a_restart_does_not_repeat_the_brief():
    late = meeting("Deploy", at("23:30"), "RRULE:FREQ=DAILY")
    life = Life({"a.ics": calendar(late)}, settings={"reminders.morning_brief_at": "22:00"})

    life.down("22:20", "22:30").save("a.ics", life.files["a.ics"]).until("2026-06-03 00:00")

    assert life.told("morning_brief") == [
        ("Mon 22:00", "Your Monday"),
        ("Tue 22:00", "Your Tuesday"),
    ]


def test_a_brief_that_was_due_during_a_short_outage_is_sent_once_after_it():
    files = {"a.ics": calendar(meeting("Review", at("10:00")))}
    life = Life(files, settings={"reminders.morning_brief_at": "08:30"})

    life.down("08:29", "08:31").until("23:00")

    assert life.told("morning_brief") == [("Mon 08:31", "Your Monday")]


def test_a_reminder_that_was_due_during_a_long_outage_is_recorded_as_missed():
    life = Life({"a.ics": calendar(meeting("Review", at("11:15")))}, settings=NO_BRIEF)

    life.down("10:00", "22:10").until("23:00")

    assert life.told() == []
    assert life.held_back() == [("Review at 11:15", "missed")]


def test_a_meeting_that_was_cancelled_during_a_sleep_gives_no_reminder():
    life = Life({"a.ics": calendar(meeting("Review", at("11:00")))}, settings=NO_BRIEF)
    life.down("08:30", "10:50").files["a.ics"] = calendar()

    assert life.until("12:00").told() == [("Mon 10:50", "Cancelled: Review")]
    assert life.held_back() == []
