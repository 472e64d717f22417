from datetime import UTC, timedelta
from random import Random

import pytest

from crosspoll_cli.backtesting import backtest
from crosspoll_cli.backtesting.scores import MODEL, Reliability, Tally
from crosspoll_cli.backtesting.styles import write_like
from crosspoll_collector.history import Row, read_activity_log
from tests.unit.routines.lives import BERLIN, at, did, emails, noise


def rows_of(*strands, user="ann"):
    life = sorted((each for strand in strands for each in strand), key=lambda each: each.time)
    return [Row(user, activity, activity.time.isoformat(), 0) for activity in life]


def read(*times, dates=None):
    lines = "".join(f'"{time}",run\n' for time in times)
    return read_activity_log(f"time,action\n{lines}".encode(), zone=UTC, date_order=dates).rows


ANN = rows_of(emails(range(16)), noise(range(16), a_day=2))


@pytest.fixture(scope="module")
def anns():
    return backtest(ANN, None)[1]


def test_guesses_start_after_20_rows_and_hours_after_7_days(anns):
    assert [each.time for each in anns if each.task == "next"] == [row.written for row in ANN[20:]]
    hours = [each for each in anns if each.task == "hour"]
    assert hours[0].time >= (ANN[0].activity.time + timedelta(days=7)).isoformat()
    assert {(each.time[10:], each.action) for each in hours} == {("T08:00:00+02:00", "check email")}
    assert min(each.probability for each in hours) >= 0.5


@pytest.mark.parametrize("seed", range(3))
def test_cutting_off_the_future_changes_no_earlier_prediction(anns, seed):
    cut = Random(seed).randrange(25, len(ANN))
    last = ANN[cut - 1].written
    assert backtest(ANN[:cut], None)[1] == [each for each in anns if each.time <= last]


def test_a_guess_does_not_see_its_own_row(anns):
    changed = Row("ann", did("other", ANN[-1].activity.time, place="x"), ANN[-1].written, 0)
    assert backtest([*ANN[:-1], changed], None)[1] == anns


def test_people_are_learned_alone_and_in_time_order(anns):
    mixed = [*reversed(ANN), *rows_of(emails(range(16), clock="12:00"), user="bob")]
    assert [each for each in backtest(mixed, None)[1] if each.user == "ann"] == anns


def test_an_hour_is_written_with_the_offset_that_was_known_then():
    rows = read(*(at(day, "08:30").isoformat() for day in range(130, 148)))
    hours = [each.time for each in backtest(rows, None)[1] if each.time >= "2026-10-25"]
    assert (hours[0], hours[-1]) == ("2026-10-25T08:00:00+02:00", "2026-10-26T08:00:00+01:00")


def test_a_named_zone_is_the_wall_clock_but_the_log_is_the_style():
    rows = read(*(f"{at(day, '08:30').astimezone(UTC):%FT%TZ}" for day in range(130, 147)))
    assert backtest(rows, BERLIN)[1][-1].time == "2026-10-25T07:00:00Z"


def test_a_steady_habit_is_foreseen_and_soon_given_up_in_a_gap_of_years():
    scores, _ = backtest(rows_of(emails(range(28)), [did("walk", at(3000))]), None)
    said, cards = scores.hour[MODEL].at_least(0.7), scores.cards.at_least(0.7)
    assert (scores.starts, said.hits) == (21, 20)
    assert cards.hits >= 20
    assert max(said.count - said.hits, cards.count - cards.hits) <= 4


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-03-14T08:30:15", "2026-04-05T17:00:00"),
        ("2026-03-14 08:30", "2026-04-05 17:00"),
        ("2026-03-14T08:30:15.250Z", "2026-04-05T17:00:00.000Z"),
        ("2026-03-14 08:30:15 +0530", "2026-04-05 22:30:00 +0530"),
        ("14.03.2026 08:30", "05.04.2026 17:00"),
        ("3/14/2026 8:30 AM", "4/5/2026 5:00 PM"),
        ("1773477015123", "1775408400000"),
    ],
)
def test_a_time_is_written_as_the_log_writes_its_own(written, expected):
    hour = at(-57, "17:00", zone=UTC)
    assert write_like(hour, read(written)) == expected


def test_an_earlier_row_settles_whether_days_or_months_come_first():
    rows = read("03/14/2026 08:30", "04/04/2026 08:30")
    assert write_like(at(-57, "17:00", zone=UTC), rows) == "04/05/2026 17:00"


def test_scores_match_a_worked_example():
    reliability = Reliability()
    for probability, came_true in (0.2, False), (0.5, True), (0.7, False), (1, True):
        reliability.add(probability, came_true)
    assert reliability.calibration_error == pytest.approx((0.2 + 0.5 + 0.7) / 4)
    assert reliability.at_least(0.7) == Tally(count=2, claims=1.7, hits=1)
    assert Tally(count=10, hits=8).interval == pytest.approx((0.490, 0.943), abs=0.001)
