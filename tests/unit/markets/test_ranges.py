import math
import random
from datetime import date, timedelta
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.markets.ranges import HORIZONS, bounds, outcomes, range_for
from crosspoll_domain_pack.markets.sessions import is_session, session_after
from crosspoll_events.markets import ticker_in
from tests.support.markets import wandering

MONDAY = date(2026, 6, 1)
CLOSES = wandering(end=MONDAY)
STEPS = {
    "normal": lambda draw: draw.gauss(0, 0.02),
    "fat-tailed": lambda draw: draw.choice((-1, 1)) * draw.expovariate(70),
}


@pytest.mark.parametrize("horizon", HORIZONS)
@pytest.mark.parametrize("tails", STEPS)
def test_four_ranges_in_five_hold_on_a_random_walk(tails, horizon):
    draw, held = random.Random(7), []
    for _ in range(400):
        walk = [100.0]
        for _ in range(99 + horizon):
            walk.append(walk[-1] * math.exp(STEPS[tails](draw)))
        low, high = bounds(walk[:100], horizon)
        held.append(low <= walk[-1] <= high)
    assert 0.75 <= fmean(held) <= 0.85


@given(st.lists(st.floats(1e-6, 1e9), max_size=40), st.integers(1, 60))
def test_any_closes_give_a_range_around_the_last_or_a_reason(closes, horizon):
    try:
        low, high = bounds(closes, horizon)
    except Problem:
        return
    assert 0 <= low <= closes[-1] <= high < math.inf


@pytest.mark.parametrize("split", [1.5, 2, 3, 7, 20, 1 / 2, 1 / 10])
def test_a_split_does_not_widen_the_range(split):
    closes = list(CLOSES.values())
    unadjusted = [close * split for close in closes[:-3]] + closes[-3:]
    assert bounds(unadjusted, 5) == pytest.approx(bounds(closes, 5), rel=0.005)


@pytest.mark.parametrize(("closes", "why"), [([10.0] * 100, "stood still"), ([1, 1.1], "needs")])
def test_closes_that_say_nothing_get_no_range(closes, why):
    with pytest.raises(Problem, match=why):
        bounds(closes, 5)


@pytest.mark.parametrize(
    ("later", "verdict"),
    [((201, 202), "held"), ((201, 260), "missed"), ((100, 101), "void"), ((201,), None)],
)
def test_a_range_is_scored_by_the_close_of_its_day(later, verdict):
    stated = range_for("EXMP", CLOSES, 2)
    closes = CLOSES | {session_after(MONDAY, n): close for n, close in enumerate(later, 1)}
    found = [outcome.verdict for outcome in outcomes([stated], closes, stated.until)]
    assert found == ([verdict] if verdict else [])


def test_a_close_that_never_comes_voids_the_range():
    [outcome] = outcomes([range_for("EXMP", CLOSES, 1)], {}, MONDAY + timedelta(days=30))
    assert outcome.verdict == "void"


def test_the_exchange_keeps_ten_holidays():
    days = (date(2026, 1, 1) + timedelta(days=n) for n in range(365))
    closed = [f"{day:%m-%d}" for day in days if day.weekday() < 5 and not is_session(day)]
    assert " ".join(closed) == "01-01 01-19 02-16 04-03 05-25 06-19 07-03 09-07 11-26 12-25"
    assert is_session(date(2021, 12, 31))


def test_a_ticker_is_read_as_people_type_it():
    typed = {" aapl ": "AAPL", "$brk.b": "BRK-B", "tsco.lon": "TSCO.LON"}
    typed |= dict.fromkeys(("", "A B", "A&apikey=x", "straße", "A" * 11, "A\nB"))
    assert {text: ticker_in(text) for text in typed} == typed
