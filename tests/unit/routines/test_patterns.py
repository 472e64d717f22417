from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from crosspoll_events.routines import PatternTrigger
from tests.unit.routines.lives import (
    BERLIN,
    answered,
    at,
    did,
    emails,
    focus,
    learned,
    noise,
    weekdays,
)

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday")


def only_pattern(routines, day):
    [pattern] = routines.patterns(at(day), BERLIN)
    return pattern


def test_a_timed_habit_is_told_in_plain_words():
    days = [day for day in weekdays(0, 28) if day not in (3, 9, 18)]
    pattern = only_pattern(learned(did("check email", at(day, "08:30")) for day in days), 28)
    assert pattern.description == "weekdays about 08:30: check email, 17 of the last 20"
    assert (pattern.type, pattern.trigger) == (
        "temporal",
        PatternTrigger(days=WEEKDAYS, at="08:30"),
    )
    assert (pattern.occurrences, pattern.last_seen) == (17, at(25, "08:30"))
    assert 0.7 < pattern.confidence < 17 / 20


@pytest.mark.parametrize(
    ("days", "words"),
    [
        ((4,), "Fridays"),
        ((0, 2, 4), "Mondays, Wednesdays and Fridays"),
        ((5, 6), "weekends"),
        (range(7), "every day"),
    ],
)
def test_a_habit_is_kept_to_its_own_days(days, words):
    routines = learned(did("swim", at(day, "17:30")) for day in range(35) if day % 7 in days)
    assert only_pattern(routines, 35).description.startswith(f"{words} about 17:30: swim")


def test_the_days_before_its_source_was_added_are_no_misses():
    def swimming(source_id):
        swims = (did("swim", at(day, "17:30"), source_id=source_id) for day in range(28, 38))
        patterns = learned(emails(range(38)), swims).patterns(at(38), BERLIN)
        return [each.description for each in patterns if each.action == "swim"]

    assert swimming("watch") == ["every day about 17:30: swim, 10 of the last 10"]
    assert swimming("") == ["every day about 17:30: swim, 10 of the last 20"]


def test_a_habit_about_midnight_is_one_habit():
    pattern = only_pattern(learned(emails(range(21), clock="00:00")), 21)
    assert pattern.trigger.at in ("23:55", "00:00", "00:05")


def test_an_action_done_twice_a_day_is_two_habits():
    routines = learned(emails(range(21)), emails(range(21), clock="20:00"))
    assert len({pattern.id for pattern in routines.patterns(at(21), BERLIN)}) == 2


def test_an_action_that_waits_for_a_run_is_tied_to_its_length():
    pattern = only_pattern(learned(focus(range(21))), 21)
    assert (pattern.type, pattern.action) == ("sequential", "take a break")
    assert pattern.trigger == PatternTrigger(after="pomodoro", repeats=3)


@pytest.mark.parametrize(
    ("trigger", "more", "kind", "words"),
    [
        ("stand-up", {}, "sequential", "after stand-up"),
        ("rain starts", {"kind": "cue"}, "reactive", "when rain starts"),
        ("arrive at gym", {"kind": "arrival", "place": "gym"}, "contextual", "at gym"),
    ],
)
def test_an_action_is_tied_to_what_sets_it_off(trigger, more, kind, words):
    pattern = only_pattern(learned(answered(trigger, "respond", range(12), **more)), 12)
    assert (pattern.type, pattern.description) == (kind, f"{words}: respond, 12 of the last 12")


def test_a_place_is_noticed_without_an_arrival():
    visits = (
        answered(f"exercise {day}", "play music", [day], day, place="gym") for day in range(12)
    )
    routines = learned(*visits)
    assert only_pattern(routines, 12).trigger == PatternTrigger(place="gym")


def test_a_cue_is_never_predicted():
    routines = learned(
        emails(range(21)), (did("dawn", at(day, "05:00"), "cue") for day in range(21))
    )
    assert only_pattern(routines, 21).action == "check email"


def test_spelling_does_not_split_a_habit():
    routines = learned(did("Run" if day % 2 else "RUN", at(day, "07:00")) for day in range(14))
    assert only_pattern(routines, 14).occurrences == 14


def test_random_lives_have_next_to_no_patterns():
    lives = [learned(noise(range(35), seed, a_day=2 + seed)) for seed in range(6)]
    assert sum(len(routines.patterns(at(35), BERLIN)) for routines in lives) <= 1


def test_a_habit_is_found_among_noise():
    routines = learned(emails(weekdays(0, 28)), noise(range(28)))
    assert only_pattern(routines, 28).action == "check email"


def test_a_habit_that_stopped_fades_out_with_nothing_more_observed():
    routines = learned(emails(weekdays(0, 28)))
    assert only_pattern(routines, 31).confidence < only_pattern(routines, 28).confidence
    assert routines.patterns(at(45), BERLIN) == []


def test_a_response_whose_trigger_stopped_fades_out():
    routines = learned(answered("stand-up", "write notes", range(12)))
    assert routines.patterns(at(60), BERLIN) == []


def test_a_habit_keeps_its_id_as_it_drifts():
    drifting = [did("run", at(day, "09:00", plus=2 * day)) for day in range(60)]
    early, late = only_pattern(learned(drifting[:14]), 14), only_pattern(learned(drifting), 60)
    assert early.id == late.id
    assert (early.trigger.at[:2], late.trigger.at[:2]) == ("09", "10")


def test_a_habit_follows_the_wall_clock_abroad():
    tokyo = ZoneInfo("Asia/Tokyo")
    routines = learned(emails(range(21)))
    for activity in emails(range(21, 24), zone=tokyo):
        routines.observe(activity, tokyo)
    [expected] = routines.expectations(at(24, zone=tokyo), tokyo)
    assert abs(expected.usual_at - at(24, "08:30", zone=tokyo)) <= timedelta(minutes=10)
    assert expected.pattern.description.endswith("20 of the last 20")


def test_a_forgotten_habit_must_earn_its_place_again():
    routines = learned(emails(range(28)))
    forgotten = only_pattern(routines, 28)
    routines.forget(forgotten.id, at(28))
    for activity in emails(range(28, 31)):
        routines.observe(activity, BERLIN)
    assert routines.patterns(at(31), BERLIN) == routines.expectations(at(31), BERLIN) == []
    for activity in emails(range(31, 35)):
        routines.observe(activity, BERLIN)
    again = only_pattern(routines, 35)
    assert (again.id, again.occurrences) == (forgotten.id, 7)


def test_a_forgotten_habit_does_not_return_under_another_description():
    def morning(day):
        return [did("coffee", at(day, "08:00")), did("read news", at(day, "08:10"))]

    routines = learned(*map(morning, range(21)))
    [news] = [each for each in routines.patterns(at(21), BERLIN) if each.action == "read news"]
    routines.forget(news.id, at(21))
    for activity in morning(21):
        routines.observe(activity, BERLIN)
    assert only_pattern(routines, 22).action == "coffee"
