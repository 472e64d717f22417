from datetime import datetime

import pytest

from crosspoll_events.verdicts import CardApproved
from tests.support.predictions import fact, made, noon_plus, reminder, revised, settings
from tests.unit.safety.rails import published, rails, send, verdict_on, verdicts

at = datetime.fromisoformat
NIGHT = noon_plus(hours=15)


def quiet(hours, now, zone="UTC"):
    start, end = hours.split("-")
    return rails(now=at(now), timezone=zone, delivery={"quiet_hours": {"start": start, "end": end}})


def lasting(name="a"):
    return fact(name, expires_at=noon_plus(days=365), timestamp=noon_plus(days=-365))


@pytest.mark.parametrize(
    ("hours", "now", "zone", "verdict"),
    [
        ("23:00-08:00", "2026-06-01T22:59:59Z", "UTC", "approved"),
        ("23:00-08:00", "2026-06-01T23:00:00Z", "UTC", "quiet_hours"),
        ("23:00-08:00", "2026-06-01T07:59:59Z", "UTC", "quiet_hours"),
        ("23:00-08:00", "2026-06-01T08:00:00Z", "UTC", "approved"),
        ("23:00-08:00", "2026-06-01T17:15:00Z", "Asia/Kathmandu", "quiet_hours"),
        ("23:00-08:00", "2026-06-01T02:00:00Z", "America/Chicago", "approved"),
        ("13:00-14:00", "2026-11-10T12:30:00Z", "Europe/Berlin", "quiet_hours"),
        ("13:00-14:00", "2026-07-10T12:30:00Z", "Europe/Berlin", "approved"),
        ("13:00-13:00", "2026-06-01T13:00:00Z", "UTC", "approved"),
    ],
)
def test_quiet_hours_go_by_the_persons_wall_clock(hours, now, zone, verdict):
    assert verdict_on(quiet(hours, now, zone), lasting()) == verdict


@pytest.mark.parametrize(
    ("hours", "now", "end"),
    [
        ("23:00-08:00", "2026-03-07T23:30-05:00", "2026-03-08T08:00-04:00"),
        ("23:00-08:00", "2026-10-31T23:30-04:00", "2026-11-01T08:00-05:00"),
        ("23:00-02:30", "2026-03-08T00:30-05:00", "2026-03-08T03:00-04:00"),
        ("23:00-01:30", "2026-11-01T01:10-04:00", "2026-11-01T01:30-04:00"),
        ("23:00-01:30", "2026-11-01T01:10-05:00", "2026-11-01T01:30-05:00"),
        ("01:30-08:00", "2026-11-01T01:40-04:00", "2026-11-01T01:00-05:00"),
    ],
    ids=["short night", "long night", "skipped end", "first end", "second end", "start undone"],
)
def test_quiet_hours_end_when_the_wall_clock_leaves_them_on_the_nights_it_changes(hours, now, end):
    assert quiet(hours, now, "America/New_York").when(made(lasting())).due == at(end)


@pytest.mark.parametrize(
    ("prediction", "override", "verdict"),
    [
        (reminder(), True, "approved"),
        (reminder(), False, "quiet_hours"),
        (reminder(may_wake=False), True, "quiet_hours"),
        (reminder(urgency="soon"), True, "quiet_hours"),
    ],
)
def test_only_an_urgent_card_for_an_accepted_meeting_wakes(prediction, override, verdict):
    safety = rails(now=NIGHT, delivery={"urgent_override_quiet": override})
    assert verdict_on(safety, prediction) == verdict


def test_an_unanswered_invitation_does_not_ride_on_a_card_that_may_wake():
    safety = rails(now=NIGHT).when(made(reminder("a"), reminder("b", may_wake=False)))
    assert verdicts(safety) == {"a": "approved", "b": "quiet_hours"}


def test_accepting_the_invitation_lets_its_held_reminder_through():
    invitation = reminder(may_wake=False, expires_at=noon_plus(hours=15, minutes=15))
    safety = rails(made(invitation), now=NIGHT).when(revised(invitation, may_wake=True))
    assert verdicts(safety.when_due()) == {"a": "approved"}


@pytest.mark.parametrize(
    ("predictions", "deadline"),
    [
        ([fact()], "23:00:00"),
        ([reminder()], "23:00:30"),
        ([reminder("a"), reminder("b", may_wake=False)], "23:00:00"),
    ],
)
def test_an_approval_does_not_reach_into_quiet_hours(predictions, deadline):
    safety = rails(now=at("2026-06-01T22:59:30Z")).when(made(*predictions))
    assert safety.then(CardApproved).send_by == at(f"2026-06-01T{deadline}Z")


def test_what_waited_trickles_out_behind_the_mornings_own_cards():
    safety = send(quiet("21:00-07:00", "2026-06-01T20:59Z"), fact("evening"))
    safety.after(minutes=151).when(made(fact("late"), fact("brief", expires_at=NIGHT)))
    safety.after(hours=1).when(made(fact("later")))
    assert verdicts(safety.when_due()) == {"brief": "quiet_hours"}
    assert verdicts(safety.when_due()) == dict.fromkeys(["late", "later"], "after_quiet_hours")
    assert verdict_on(safety.after(minutes=1), fact("morning")) == "approved"
    safety.when(published("morning", safety.now))
    sent = {}
    while safety.due:
        for card in safety.when_due().decisions:
            if isinstance(card, CardApproved):
                sent[card.card_id] = f"{safety.now:%H:%M}"
                safety.when(published(card.card_id, safety.now))
    assert sent == {"late": "07:06", "later": "07:11"}


@pytest.mark.parametrize(
    "change", [{"delivery": {"quiet_hours": {"enabled": False}}}, {"timezone": "Asia/Tokyo"}]
)
def test_leaving_quiet_hours_by_a_setting_releases_what_waited(change):
    safety = rails(made(fact()), now=NIGHT)
    assert verdicts(safety.when(settings(**change))) == {"a": "approved"}
