"""Finding the habits in a history: those that chance does not explain, and each of them once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from math import comb, log

import numpy as np

from crosspoll_events.envelope import derived_id
from crosspoll_predictor.routines.habits import (
    FEWEST_HITS,
    LEAD,
    OCCASIONS,
    Habit,
    Record,
    responses,
)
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

MOST_HABITS = 50
NAMES_SEARCHED = 64
LONGEST_RUN = 6
LEAST_SHARE = 0.4
WAKING_HOURS = 12
SEARCHED_BACK = 10 * WEEK
GREATEST_DRIFT = 75 * MINUTE
STEP = 5 * MINUTE
PLAIN_DAYS = ((0, 1, 2, 3, 4, 5, 6), (0, 1, 2, 3, 4), (5, 6))
COINCIDENCES = 0.02
"""Roughly how many habits a search may find in a log that has none."""
KNOWN_HABITS_GRACE = 4.0
"""In nats. Without it a habit near the bar would come and go from day to day."""


@dataclass(frozen=True)
class _Find:
    habit: Habit
    record: Record
    surprise: float
    """Beyond what the best of so many tries would show by luck, in nats."""


def discover(history: History, now: int, known: Sequence[Habit]) -> list[Habit]:
    """Those that continue a `known` habit keep its id."""
    actions = history.commonest(history.is_deed, NAMES_SEARCHED, at_least=FEWEST_HITS)
    if not len(actions):
        return []
    finds = [*_timed(history, now, actions, known), *_triggered(history, now, actions, known)]
    kept: list[Habit] = []
    explained: dict[str, set[int]] = {}
    for find in sorted(finds, key=_merit, reverse=True):
        habit = find.habit
        if find.surprise + KNOWN_HABITS_GRACE * bool(habit.id) < 0 or not find.record.is_alive(now):
            continue
        done = set(find.record.recent().done_at.tolist())
        seen = explained.setdefault(habit.action, set())
        if 2 * len(done & seen) < len(done) and not _continued(habit, kept):
            seen.update(find.record.done_at.tolist())
            kept.append(habit if habit.id else _named(habit, [*known, *kept]))
    return kept[:MOST_HABITS]


def _merit(find: _Find) -> float:
    """Of two accounts of the same deeds, prefer the surer, wider, more punctual and familiar."""
    habit, record = find.habit, find.record.recent()
    if not record.hit.any():
        return -np.inf
    waits = record.wait[record.hit]
    spread = float(np.abs(waits - waits.mean()).mean())
    is_telling = habit.repeats > 1 or (habit.after and not habit.after.startswith("deed:"))
    return (
        record.confidence
        + 0.1 * log(len(find.record.done_at))
        - 0.15 * log(spread + 3 * MINUTE)
        - 0.02 * float(waits.mean()) / HOUR * bool(habit.after)
        + 0.1 * bool(is_telling)
        + 0.1 * bool(habit.id)
    )


def _timed(history: History, now: int, actions: Ints, known: Sequence[Habit]) -> Iterator[_Find]:
    keys, start = list(history.numbers), max(now - SEARCHED_BACK, int(history.clock[0]) - HOUR)
    for action in actions.tolist():
        times, covered = history.hours_with(action)
        for at in _peaks(times[times > start], now):
            habit = Habit(action=keys[action], days=PLAIN_DAYS[0], at=at)
            if before := _continued(habit, known):
                is_steady = abs(at - before.at) <= 2 * STEP
                habit = habit.model_copy(
                    update={"id": before.id, "at": before.at if is_steady else at}
                )
            daily = Record.of(habit, history, now).since(start)
            if daily.hit.sum() < FEWEST_HITS:
                continue
            days = _days_kept(daily, before.days if before else ())
            habit = habit.model_copy(update={"days": days})
            record = Record.of(habit, history, now)
            recent = record.recent()
            if recent.hit.sum() < max(FEWEST_HITS, LEAST_SHARE * len(recent.hit)):
                continue
            # By chance it would be as likely in the hours on either side, or in any waking hour.
            beside = history.around(action, recent.opens[:, None] + np.array([-2, 2]) * HOUR)[1]
            that_day = np.isin(times // DAY, (recent.opens + LEAD) // DAY)
            anytime = covered[that_day].sum() / HOUR / (len(recent.hit) * WAKING_HOURS)
            chance = max(float((beside < HOUR).mean(0).max()), anytime)
            tries = len(actions) * WAKING_HOURS * (3 if days in PLAIN_DAYS else comb(7, len(days)))
            yield _Find(habit, record, _surprise(recent, chance, tries))


def _peaks(times: Ints, now: int) -> Iterator[int]:
    """The times of day about which these gather, busiest first."""
    while len(times) >= FEWEST_HITS:
        times = times[-300:]
        apart = around_the_clock(times[:, None] - times)
        is_near = np.abs(apart) <= HOUR // 2
        weights = faded(now - times, 2 * WEEK)
        busiest = np.argmax((is_near @ weights) * (is_near.sum(1) >= FEWEST_HITS))
        if is_near[busiest].sum() < FEWEST_HITS:
            return
        offsets = apart[np.abs(apart[:, busiest]) <= 45 * MINUTE, busiest][-OCCASIONS:]
        usual = int(times[busiest] + np.sort(offsets)[len(offsets) // 2])
        yield round(usual / STEP) * STEP % DAY
        times = times[np.abs(apart[busiest]) > GREATEST_DRIFT]


def _days_kept(daily: Record, before: tuple[int, ...]) -> tuple[int, ...]:
    """The weekdays that best part hits from misses. An odd set has to fit clearly better."""
    days = weekday(daily.opens + LEAD)
    hits, trials = np.bincount(days, daily.hit, 7), np.bincount(days, minlength=7)
    ranked = np.argsort(-hits / np.maximum(trials, 1), kind="stable").tolist()
    options = [*PLAIN_DAYS, *(tuple(sorted(ranked[:size])) for size in range(1, 7))]

    def fit(option: tuple[int, ...]) -> float:
        on, of = hits[list(option)].sum(), trials[list(option)].sum()
        off, others = hits.sum() - on, trials.sum() - of
        if on * others < off * of:
            return -np.inf
        oddness = 0 if option in PLAIN_DAYS else 1 + log(comb(7, len(option)))
        cost = oddness + (len(option) < 7) - (option == before)
        return _likelihood(on, of) + _likelihood(off, others) - cost

    return max(options, key=fit)


def _triggered(
    history: History, now: int, actions: Ints, known: Sequence[Habit]
) -> Iterator[_Find]:
    keys = list(history.numbers)
    triggers = history.commonest(
        np.ones_like(history.is_deed), NAMES_SEARCHED, at_least=FEWEST_HITS
    )
    rows, real = history.last_rows(triggers, np.array(now - HOUR), 2 * OCCASIONS)
    hit = responses(history, rows, actions[:, None, None])[1] & real
    hits, trials = hit.sum(-1), real.sum(-1)
    # By chance it would follow this as it follows anything else, or come in any waking hour.
    elsewhere = (hits.sum(1, keepdims=True) - hits) / (trials.sum() - trials + 1)
    chance = np.maximum(elsewhere, _hourly_rates(history, actions, now)[:, None])
    promising = (
        (hits >= FEWEST_HITS) & (hits > chance * trials / 2) & (actions[:, None] != triggers)
    )
    for a, t in np.argwhere(promising):
        outcomes, runs = hit[a, t][real[t]], history.run[rows[t]][real[t]]
        repeats = _telling_run(outcomes, runs)
        if repeats == 1 and outcomes.mean() < max(LEAST_SHARE, chance[a, t]):
            continue
        habit = Habit(action=keys[actions[a]], after=keys[triggers[t]], repeats=repeats)
        if before := _continued(habit, known):
            habit = habit.model_copy(update={"id": before.id})
        record = Record.of(habit, history, now)
        tries = len(actions) * len(triggers) * repeats
        yield _Find(habit, record, _surprise(record.recent(), float(chance[a, t]), tries))


def _hourly_rates(history: History, actions: Ints, now: int) -> Floats:
    hours = np.bincount(history.name, np.minimum(history.own_gap, HOUR))[actions] / HOUR
    active_days = len(np.unique(history.clock[history.deeds] // DAY))
    return hours / (active_days * WAKING_HOURS)


def _telling_run(outcomes: Ints, runs: Ints) -> int:
    """The length of run that the action clearly waits for, or else 1."""
    best, gain = 1, 4.0
    for length in range(2, min(int(runs.max()), LONGEST_RUN) + 1):
        at, sooner = outcomes[runs == length], outcomes[runs < length]
        if at.sum() >= FEWEST_HITS and len(sooner) and at.mean() > sooner.mean():
            apart = _likelihood(at.sum(), len(at)) + _likelihood(sooner.sum(), len(sooner))
            together = _likelihood(at.sum() + sooner.sum(), len(at) + len(sooner))
            best, gain = max((best, gain), (length, apart - together), key=lambda pair: pair[1])
    return best


def _likelihood(hits: float, trials: float) -> float:
    return sum(part * log(part / trials) for part in (hits, trials - hits) if part)


def _surprise(record: Record, chance: float, tries: int) -> float:
    hits, trials = int(record.hit.sum()), len(record.hit)
    chance = max(chance, 0.02)
    if hits <= trials * max(chance, LEAST_SHARE - 0.01):
        return -np.inf
    tail = sum(
        comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(hits, trials + 1)
    )
    return log(COINCIDENCES / (tail * tries))


def _continued(habit: Habit, among: Sequence[Habit]) -> Habit | None:
    def drift(other: Habit) -> int:
        return abs((other.at - habit.at + DAY // 2) % DAY - DAY // 2)

    same = [other for other in among if (other.action, other.after) == (habit.action, habit.after)]
    taken = [other for other in same if drift(other) <= GREATEST_DRIFT or other.id == habit.id]
    return min(taken, key=drift, default=None)


def _named(habit: Habit, others: Sequence[Habit]) -> Habit:
    """By the part of the day, so that a longer or shorter history most often gives the same id."""
    part = (habit.at + 2 * HOUR) % DAY // (6 * HOUR)
    ids = (derived_id("routine", habit.action, habit.after, part, n) for n in count())
    taken = {other.id for other in others}
    return habit.model_copy(update={"id": next(id for id in ids if id not in taken)})
