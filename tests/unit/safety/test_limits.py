import pytest

from crosspoll_events.predictions import PlanChanged
from crosspoll_events.verdicts import CardApproved, PredictionHeld, ReviewScheduled
from tests.support.predictions import NOON, fact, made, noon_plus, reminder, settings, suggestion
from tests.unit.safety.rails import (
    UNSPACED,
    acceptance,
    feedback,
    lapsed,
    published,
    rails,
    rejection,
    send,
    verdict_on,
    verdicts,
)


def facts(count):
    return [fact(f"f{number}") for number in range(count)]


def opinions(*, rejected, accepted=0):
    return [rejection(suggestion(f"r{number}")) for number in range(rejected)] + [
        acceptance(suggestion(f"a{number}")) for number in range(accepted)
    ]


def test_cards_are_two_minutes_apart():
    safety = send(rails(), fact("a")).after(seconds=119)
    assert verdict_on(safety, reminder("b")) == "min_interval"
    assert safety.due == noon_plus(seconds=120)
    assert verdicts(safety.when_due()) == {"b": "approved"}
    assert safety.due is None


def test_the_fourth_card_in_five_minutes_waits():
    safety = send(rails(safety={"min_interval_sec": 0}), *facts(3))
    assert verdict_on(safety, reminder("b")) == "burst_limit"
    assert safety.due == noon_plus(minutes=5)


def test_the_eleventh_card_in_an_hour_waits_for_the_first_to_be_an_hour_old():
    safety = rails()
    for each in facts(10):
        send(safety, each).after(minutes=3)
    assert verdict_on(safety, reminder("b")) == "hourly_limit"
    assert safety.due == noon_plus(hours=1)
    safety.when_due().then(CardApproved)


def test_the_fifty_first_card_in_a_day_waits_past_midnight_in_any_zone():
    safety = rails()
    for each in facts(50):
        send(safety, each).after(minutes=7)
    safety.when(settings(timezone="Asia/Tokyo"))
    assert verdict_on(safety, reminder("b")) == "daily_limit"
    assert safety.due == noon_plus(hours=24)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("max_per_hour", "hourly_limit"), ("max_per_day", "daily_limit"), ("burst_limit",) * 2],
)
def test_a_limit_of_zero_lets_nothing_through_and_is_blamed_in_the_end(setting, reason):
    safety = rails(safety={setting: 0})
    assert verdict_on(safety, reminder(expires_at=noon_plus(minutes=15))) == reason
    assert safety.due == noon_plus(minutes=15)
    assert verdicts(safety.when_due()) == {"a": reason}
    assert not safety.state.waiting


def test_raising_a_limit_releases_what_it_held():
    safety = rails(made(fact()), safety={"max_per_hour": 0})
    safety.when(settings()).then(CardApproved)


@pytest.mark.parametrize(
    ("limits", "sent", "reason"),
    [
        ({}, 8, "hourly_limit"),
        ({"max_per_hour": 100}, 40, "daily_limit"),
        ({"max_per_hour": 2}, 1, "hourly_limit"),
    ],
)
def test_suggestions_leave_room_for_facts(limits, sent, reason):
    safety = send(rails(safety=UNSPACED | limits), *facts(sent - 1), suggestion("last"))
    assert verdict_on(safety, suggestion("s")) == reason
    assert "kept for facts" in safety.decisions[0].explanation
    assert verdict_on(safety, fact("f")) == "approved"


def test_a_limit_of_one_still_admits_a_suggestion():
    assert verdict_on(rails(safety={"max_per_hour": 1}), suggestion()) == "approved"


def test_a_card_that_would_delay_a_planned_reminder_waits_for_it():
    safety = rails(PlanChanged(time_critical_at=[noon_plus(seconds=90)]))
    held = safety.when(made(fact("f"))).then(PredictionHeld, ReviewScheduled)
    assert "a reminder needs the room" in held.explanation
    safety.after(seconds=90).when(PlanChanged(), made(reminder("r")))
    assert verdicts(safety) == {"r": "approved"}


def test_a_card_goes_if_the_planned_reminder_is_a_whole_interval_away():
    safety = rails(PlanChanged(time_critical_at=[noon_plus(seconds=120)]))
    assert verdict_on(safety, fact()) == "approved"


def test_the_last_place_in_the_hour_is_kept_for_a_planned_reminder_until_it_is_called_off():
    plan = PlanChanged(time_critical_at=[noon_plus(minutes=40)])
    safety = send(rails(plan, safety=UNSPACED), *facts(9))
    assert verdict_on(safety, fact("f")) == "hourly_limit"
    safety.when(PlanChanged()).then(ReviewScheduled(at=noon_plus(seconds=2)))
    assert verdicts(safety.when_due()) == {"f": "approved"}


@pytest.mark.parametrize(
    ("history", "verdict"),
    [
        (opinions(rejected=5), "hourly_limit"),
        (opinions(rejected=4), "approved"),
        (opinions(rejected=13, accepted=7), "hourly_limit"),
        (opinions(rejected=12, accepted=8), "approved"),
        (opinions(rejected=30, accepted=8), "approved"),
        ([feedback(each, "rejected", "none") for each in facts(20)], "approved"),
        ([feedback(each, "expired", "ignored") for each in facts(20)], "approved"),
    ],
    ids=["all", "too few", "65%", "60%", "only the last 20", "closed facts", "ignored"],
)
def test_suggestions_are_halved_when_most_recent_answers_were_rejections(history, verdict):
    safety = send(rails(*history, safety=UNSPACED), *(suggestion(f"s{n}") for n in range(4)))
    assert verdict_on(safety, suggestion("fifth")) == verdict
    assert verdict_on(safety, fact("a fact")) == "approved"


@pytest.mark.parametrize(("switched_on", "days"), [(False, 0), (True, 30)])
def test_the_throttle_can_be_switched_off_and_wears_off(switched_on, days):
    safety = rails(*opinions(rejected=20), safety=UNSPACED | {"adaptive_throttle": switched_on})
    send(safety.after(days=days), *(fact(name, expires_at=noon_plus(days=31)) for name in "abcd"))
    assert verdict_on(safety, suggestion("s", expires_at=noon_plus(days=31))) == "approved"


def test_the_interval_counts_from_when_the_card_really_went():
    safety = rails(made(fact("a"))).after(seconds=50).when(published("a", noon_plus(seconds=50)))
    assert verdict_on(safety, fact("b")) == "min_interval"
    assert safety.due == noon_plus(seconds=170)


def test_a_card_that_is_still_on_its_way_may_be_arriving_now():
    safety = rails(made(fact("a")), safety={"min_interval_sec": 20}).after(seconds=30)
    assert verdict_on(safety, fact("b")) == "min_interval"


def test_a_card_that_is_never_heard_of_again_counts_from_its_deadline():
    safety = rails(made(fact("a"))).after(seconds=120)
    assert verdict_on(safety, fact("b")) == "min_interval"
    assert safety.due == noon_plus(seconds=180)


def test_an_approval_that_lapsed_gives_its_place_back():
    safety = rails(made(fact("a")), made(fact("b")), safety={"max_per_hour": 1})
    assert verdicts(safety.after(seconds=61).when(lapsed("a")).when_due()) == {"b": "approved"}


@pytest.mark.parametrize("how", [{"kind": "update"}, {"kind": "withdraw"}, {"is_fallback": True}])
def test_following_up_a_card_is_no_new_interruption(how):
    assert verdict_on(rails(published("a", NOON, **how)), fact("b")) == "approved"


def test_setting_the_clock_back_does_not_make_room():
    safety = send(rails(safety=UNSPACED), *facts(10)).after(minutes=-30)
    assert verdict_on(safety, fact("b")) == "hourly_limit"
