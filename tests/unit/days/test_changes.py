"""What the person sees while their calendars and lists change."""

import pytest

from crosspoll_events.predictions import PredictionsMade
from crosspoll_predictor.candidates import installed_rules
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import SIGN_IN_PAGE, Life, entry, eventful_day, invited

REVIEW = meeting("Review", at("10:00"))
EVERY_FIVE_MINUTES = {"collection.calendar_sync_interval_sec": "300"}


def shown(life):
    return [(delivery.kind, delivery.title) for delivery in life.deliveries()]


def overdue_list(count):
    return "".join(f"Chore {n} due:2026-04-{n % 30 + 1:02}\n" for n in range(count)).encode()


def rules_that_spoke(life):
    made = life.simulation.events(PredictionsMade)
    return {prediction.rule for event in made for prediction in event.data.predictions}


@pytest.mark.parametrize("rule", installed_rules())
def test_a_rule_can_be_switched_off_and_the_others_go_on(rule):
    life = eventful_day({f"rules.{rule}": "off"})

    assert rules_that_spoke(life) == set(installed_rules()) - {rule}


def test_blocks_and_copies_add_no_cards():
    blocks = (
        meeting("Focus time", at("09:30"), minutes=120),
        meeting("Busy", at("10:00")),
        meeting("Webinar", at("10:10"), "TRANSP:TRANSPARENT"),
        meeting("Review", at("10:00"), uid="a copy"),
    )
    life = Life({"work.ics": calendar(REVIEW), "home.ics": calendar(*blocks)}).until("23:00")

    assert life.told() == [("Mon 08:00", "Your Monday"), ("Mon 09:45", "Review at 10:00")]


@pytest.mark.parametrize(
    ("start", "told"),
    [
        (at("00:05", 1), [("Mon 23:50", "Sync at 00:05")]),
        (at("08:00"), [("Mon 07:45", "Sync at 08:00"), ("Mon 08:00", "Your Monday")]),
        (at("08:15"), [("Mon 08:00", "Sync at 08:15"), ("Mon 08:02", "Your Monday")]),
        (at("08:16"), [("Mon 08:01", "Sync at 08:16"), ("Mon 08:03", "Your Monday")]),
    ],
)
def test_neither_midnight_nor_the_brief_delays_a_reminder(start, told):
    assert (
        Life({"a.ics": calendar(meeting("Sync", start))}).until("2026-06-02 12:00").told() == told
    )


def test_an_unanswered_invitation_does_not_wake():
    call = meeting("Call", at("03:00"), *invited("NEEDS-ACTION"))

    life = Life({"a.ics": calendar(call)}).until("12:00")

    assert (life.told(), life.held_back()) == ([], [("Call at 03:00", "quiet_hours")])


def test_a_card_follows_its_meeting():
    life = Life({"a.ics": calendar(REVIEW)}, "2026-06-01 09:00")

    life.until("09:48").save("a.ics", calendar(meeting("Review", at("10:00"), "LOCATION:Room 9")))
    life.until("09:52").save("a.ics", calendar(meeting("Review", at("11:00"))))
    life.until("10:50").save("a.ics", calendar(meeting("Review", at("11:00"), "STATUS:CANCELLED")))

    assert shown(life.until("12:00")) == [
        ("card", "Review at 10:00"),
        ("update", "Review at 10:00"),
        ("withdraw", "Review at 10:00"),
        ("card", "Moved: Review"),
        ("card", "Review at 11:00"),
        ("withdraw", "Moved: Review"),
        ("withdraw", "Review at 11:00"),
        ("card", "Cancelled: Review"),
    ]


def test_a_last_minute_meeting_is_one_card_with_its_link():
    link = "https://meet.example.com/abc"
    life = Life({"a.ics": calendar()}).until("09:50")

    [card] = life.save("a.ics", calendar(meeting("Call", at("10:00"), f"URL:{link}"))).cards()

    assert (card.category, card.url) == ("preparation", link)


def test_a_meeting_that_is_added_late_in_the_morning_brings_no_second_brief():
    first = meeting("Stand-up", at("09:00"))
    life = Life({"a.ics": calendar(first)}).until("10:00")

    life.save("a.ics", calendar(first, meeting("Call", at("11:00")))).until("13:00")

    assert life.told() == [
        ("Mon 08:00", "Your Monday"),
        ("Mon 08:45", "Stand-up at 09:00"),
        ("Mon 10:00", "New: Call"),
        ("Mon 10:45", "Call at 11:00"),
    ]


def test_a_broken_feed_is_told_once_for_each_outage_and_still_reminds():
    good = calendar(meeting("Review", at("12:00")))
    life = Life({"a.ics": good}, "2026-06-01 09:00", settings=EVERY_FIVE_MINUTES)

    life.save("a.ics", SIGN_IN_PAGE).until("13:00").save("a.ics", good)
    life.until("14:00").save("a.ics", SIGN_IN_PAGE).until("16:00")

    assert [title for _, title in life.told()] == [
        "a.ics cannot be read",
        "Review at 12:00",
        "a.ics cannot be read",
    ]


def test_thirty_overdue_tasks_are_one_card_in_ten_days():
    life = Life({"todo.txt": overdue_list(30)}, "2026-06-01 10:00").until("2026-06-11 00:00")

    [(_, title)] = life.told()
    assert title.endswith("and 29 more")


def test_working_off_a_long_backlog_brings_no_new_cards():
    life = Life({"todo.txt": overdue_list(60)}, "2026-06-01 10:00").until("2026-06-10 10:00")

    assert len(life.save("todo.txt", overdue_list(40)).until("12:00").told()) == 1


def test_a_change_of_zone_is_not_news():
    floating = entry("Walk", "DTSTART:20260601T190000")
    life = Life({"a.ics": calendar(floating), "todo.txt": overdue_list(1)}, "2026-06-01 10:00")

    life.until("11:00").set(timezone="Europe/Berlin").until("22:00")

    assert [title for _, title in life.told()] == ["Overdue: Chore 0", "Walk at 19:00"]


@pytest.mark.parametrize("order", [("work.ics", "home.ics"), ("home.ics", "work.ics")])
def test_a_copy_that_catches_up_with_a_move_is_not_a_cancellation(order):
    life = Life(
        {name: calendar(meeting("Review", at("10:00"), uid=name)) for name in sorted(order)}
    )

    for name in order:
        life.until("09:00").save(name, calendar(meeting("Review", at("11:00"), uid=name)))

    life.until("12:00")
    assert life.told("meeting_soon") == [("Mon 10:45", "Review at 11:00")]
    assert "Moved: Review" in [title for _, title in life.told()]
    assert not any("cancelled" in card.prediction for card in life.cards())
