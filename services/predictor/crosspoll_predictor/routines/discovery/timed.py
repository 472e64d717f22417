"""Habits that go by the clock."""

from collections.abc import Iterator, Sequence
from math import comb, inf, log

import numpy as np

from crosspoll_predictor.routines.discovery.finds import (
    GREATEST_DRIFT,
    LEAST_SHARE,
    WAKING_HOURS,
    Find,
    continued,
    drift,
    likelihood,
    surprise,
)
from crosspoll_predictor.routines.habits import FEWEST_HITS, LEAD, OCCASIONS, Habit, Record
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import (
    DAY,
    HOUR,
    MINUTE,
    WEEK,
    Floats,
    Ints,
    around_the_clock,
    faded,
    weekday,
)

SEARCHED_BACK = 10 * WEEK
STEP = 5 * MINUTE
EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
PLAIN_DAYS = (EVERY_DAY, EVERY_DAY[:5], EVERY_DAY[5:])


def timed(history: History, now: int, actions: Ints, known: Sequence[Habit]) -> Iterator[Find]:
    keys, start = list(history.numbers), now - SEARCHED_BACK
    for action in actions.tolist():
        rows = np.flatnonzero((history.name == action) & (history.clock > start))
        for at in _peaks(history.clock[rows], now):
            habit = Habit(action=keys[action], days=EVERY_DAY, at=at)
            if before := continued(habit, known):
                # A small shift is noise, and would move a card that is already planned.
                steady = before.at if drift(habit, before) < 2 * STEP else at
                habit = habit.model_copy(update={"id": before.id, "at": steady})
            daily = Record.of(habit, history, now).since(start)
            days = _days_kept(daily, before.days if before else ())
            habit = habit.model_copy(update={"days": days})
            record = Record.of(habit, history, now)
            recent = record.recent()
            if recent.hit.sum() >= max(FEWEST_HITS, LEAST_SHARE * len(recent.hit)):
                ways = len(PLAIN_DAYS) if days in PLAIN_DAYS else comb(7, len(days))
                tries = len(actions) * WAKING_HOURS * ways
                yield Find(habit, record, surprise(recent, _chance(history, rows, recent), tries))


def _peaks(times: Ints, now: int) -> Iterator[int]:
    """The times of day about which these gather, busiest first."""
    while len(times) >= FEWEST_HITS:
        is_enough = _within_half_an_hour(times, np.ones(len(times))) >= FEWEST_HITS
        if not is_enough.any():
            return
        busy = _within_half_an_hour(times, faded(now - times, 2 * WEEK)) * is_enough
        centre = int(busy.argmax()) * STEP
        apart = around_the_clock(times - centre)
        lately = np.sort(apart[np.abs(apart) <= 45 * MINUTE][-OCCASIONS:])
        usual = centre + int(lately[len(lately) // 2])
        yield round(usual / STEP) * STEP % DAY
        times = times[np.abs(around_the_clock(times - usual)) > GREATEST_DRIFT]


def _within_half_an_hour(times: Ints, weights: Floats) -> Floats:
    """For each step of the day, the weight of those that are."""
    steps, reach = np.bincount(times % DAY // STEP, weights, DAY // STEP), HOUR // 2 // STEP
    wrapped = np.concatenate([steps[-reach:], steps, steps[: reach - 1]])
    return np.convolve(wrapped, np.ones(2 * reach), "valid")


def _days_kept(daily: Record, before: tuple[int, ...]) -> tuple[int, ...]:
    """The weekdays that best part hits from misses. An odd set has to fit clearly better."""
    days = weekday(daily.opens + LEAD)
    hits: list[int] = np.bincount(days[daily.hit], minlength=7).tolist()
    trials: list[int] = np.bincount(days, minlength=7).tolist()
    ranked = sorted(EVERY_DAY, key=lambda day: -hits[day] / max(trials[day], 1))
    options = [*PLAIN_DAYS, *(tuple(sorted(ranked[:size])) for size in range(1, 7))]

    def fit(option: tuple[int, ...]) -> float:
        on, of = sum(hits[day] for day in option), sum(trials[day] for day in option)
        off, others = sum(hits) - on, sum(trials) - of
        if off > LEAST_SHARE * others or off * of > on * others:
            return -inf
        oddness = 0 if option in PLAIN_DAYS else 1 + log(comb(7, len(option)))
        cost = oddness + (option != EVERY_DAY) - 0.9 * (option == before)
        return likelihood(on, of) + likelihood(off, others) - cost

    return max(options, key=fit)


def _chance(history: History, rows: Ints, recent: Record) -> float:
    """By chance the action would be as likely in the hours nearby, or in any waking hour."""
    nearby = recent.opens[:, None] + np.array([-2, -1, 1, 2]) * HOUR
    rates = (history.around(history.name[rows[0]], nearby)[1] < HOUR).mean(0)
    those_days = np.isin(history.clock[rows] // DAY, (recent.opens + LEAD) // DAY)
    hours = history.hours_foretold[rows[those_days]].sum()
    anytime = hours / (len(recent.hit) * WAKING_HOURS)
    return float(max(rates[0], rates[1:3].mean(), rates[3], anytime))
