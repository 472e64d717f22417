from datetime import timedelta

import pytest

from tests.unit.routines.lives import (
    BERLIN,
    answered,
    at,
    did,
    emails,
    focus,
    learned,
    most_of,
    noise,
    pomodoros,
    weekdays,
)

MINUTE = timedelta(minutes=1)


def chance(routines, now):
    return max((each.probability for each in routines.expectations(now, BERLIN)), default=0)


@pytest.mark.parametrize("seed", range(6))
def test_a_habit_kept_on_17_of_20_weekdays_passes_the_gate(seed):
    days = most_of(weekdays(0, 28), 17, seed)
    assert chance(learned(emails(days, seed), noise(range(28 * (seed % 2)), seed)), at(28)) >= 0.7


@pytest.mark.parametrize("seed", range(6))
def test_a_habit_kept_half_the_time_does_not(seed):
    assert chance(learned(emails(most_of(weekdays(0, 28), 10, seed), seed)), at(28)) < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_break_is_expected_after_the_third_pomodoro_and_not_before(seed):
    routines, chances = learned(focus(weekdays(0, 28), seed)), []
    for pomodoro in pomodoros(at(28, "13:00")):
        routines.observe(pomodoro, BERLIN)
        chances.append(chance(routines, pomodoro.until))
    assert chances[:2] == [0, 0]
    assert chances[2] >= 0.7
    assert routines.expectations(pomodoro.until, BERLIN)[0].not_before == pomodoro.until


@pytest.mark.parametrize("more", [{"kind": "cue"}, {"kind": "arrival", "place": "gym"}, {}])
def test_a_response_is_expected_from_its_trigger_until_it_is_made(more):
    routines, now = (
        learned(answered("trigger", "respond", range(0, 28, 2), **more)),
        at(28, "15:00"),
    )
    assert routines.expectations(now, BERLIN) == []
    routines.observe(did("trigger", now, **more), BERLIN)
    [expected] = routines.expectations(now, BERLIN)
    assert (expected.not_before, expected.probability >= 0.7) == (now, True)
    assert routines.expectations(expected.expires_at, BERLIN) == []
    routines.observe(did("Respond", now + 3 * MINUTE), BERLIN)
    assert routines.expectations(now + 3 * MINUTE, BERLIN) == []


def test_an_occasion_keeps_its_key_and_time_until_it_closes():
    routines = learned(emails(weekdays(0, 28)))
    [first] = routines.expectations(at(27, "20:00"), BERLIN)
    assert first.not_before < first.usual_at < first.expires_at
    routines.observe(did("coffee", at(28, "07:00")), BERLIN)
    for now in at(28, "07:00"), first.not_before, first.expires_at - MINUTE:
        again = routines.expectations(now, BERLIN)[0]
        assert (again.key, again.not_before) == (first.key, first.not_before)
    [tomorrow] = routines.expectations(first.expires_at, BERLIN)
    assert tomorrow.key != first.key


def test_what_was_done_early_is_not_expected():
    routines = learned(emails(weekdays(0, 28)), [did("check email", at(28, "07:45"))])
    assert routines.expectations(at(28, "07:50"), BERLIN) == []


def test_nothing_is_expected_on_a_day_off():
    assert learned(emails(weekdays(0, 28))).expectations(at(26), BERLIN) == []


def test_a_habit_holds_its_hour_when_the_clocks_change():
    routines = learned(did("run", at(day, "08:30")) for day in range(125, 146))
    [expected] = routines.expectations(at(145, "12:00"), BERLIN)
    assert expected.usual_at.isoformat() == "2026-10-25T07:30:00+00:00"


def test_a_habit_is_tied_to_the_narrower_of_two_cues():
    meetings = list(
        answered("a meeting with Sarah is near", "read notes", range(0, 42, 7), kind="cue")
    )
    any_meeting = [did("a meeting is near", each.time, "cue") for each in meetings[::2]]
    now = at(42, "09:45")
    cues = [did(cue, now, "cue") for cue in ("a meeting is near", "a meeting with Sarah is near")]
    [expected] = learned(any_meeting, meetings, cues).expectations(now, BERLIN)
    assert expected.pattern.trigger.after == "a meeting with Sarah is near"
    assert expected.probability >= 0.7


def test_its_probability_is_the_forecast_that_a_backtest_measures():
    routines = learned(emails(weekdays(0, 28)), noise(range(28)))
    [expected] = routines.expectations(at(28), BERLIN)
    [forecast] = routines.forecast([expected.not_before], BERLIN)
    assert dict(forecast)["check email"] == pytest.approx(expected.probability, abs=2e-4)


def test_the_next_action_is_guessed_from_the_hour_and_the_last_one():
    routines = learned(emails(range(21)), answered("stand-up", "write notes", range(21)))
    assert routines.guess(at(21, "08:30"), BERLIN).action == "check email"
    routines.observe(did("stand-up", at(21, "14:00")), BERLIN)
    assert routines.guess(at(21, "14:05"), BERLIN).action == "write notes"
