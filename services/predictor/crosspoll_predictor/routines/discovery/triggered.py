"""Habits that something sets off: another deed, a run of them, a place or a cue."""

from collections.abc import Iterator, Sequence

import numpy as np

from crosspoll_predictor.routines.discovery.finds import (
    LEAST_SHARE,
    NAMES_SEARCHED,
    WAKING_HOURS,
    Find,
    continued,
    likelihood,
    surprise,
)
from crosspoll_predictor.routines.habits import FEWEST_HITS, OCCASIONS, Habit, Record, responses
from crosspoll_predictor.routines.history import History
from crosspoll_predictor.routines.units import DAY, HOUR, Flags, Floats, Ints

LONGEST_RUN = 6
CLEARLY = 4.0
"""How much better a length of run must explain the outcomes, in nats."""


def triggered(history: History, now: int, actions: Ints, known: Sequence[Habit]) -> Iterator[Find]:
    keys, anything = list(history.numbers), np.ones_like(history.is_deed)
    triggers = history.commonest(anything, NAMES_SEARCHED, at_least=FEWEST_HITS)
    rows, real = history.last_rows(triggers, np.array(now - HOUR), 3 * OCCASIONS)
    answered = responses(history, rows, actions[:, None, None])[1] & real
    hits, trials = answered.sum(-1), real.sum(-1)
    chances = _chances(history, actions, triggers, hits, trials)
    is_promising = (hits >= FEWEST_HITS) & (hits > chances * trials / 2)
    for a, t in np.argwhere(is_promising & (actions[:, None] != triggers)):
        outcomes, chance = answered[a, t][real[t]], float(chances[a, t])
        repeats = _telling_run(outcomes, history.run[rows[t]][real[t]])
        if repeats == 1 and outcomes[-OCCASIONS:].mean() < max(LEAST_SHARE, chance):
            continue
        habit = Habit(action=keys[actions[a]], after=keys[triggers[t]], repeats=repeats)
        if before := continued(habit, known):
            habit = habit.model_copy(update={"id": before.id})
        record = Record.of(habit, history, now)
        tries = len(actions) * len(triggers) * repeats
        yield Find(habit, record, surprise(record.recent(), chance, tries))


def _chances(history: History, actions: Ints, triggers: Ints, hits: Ints, trials: Ints) -> Floats:
    """By chance an action would follow this as it follows other deeds, or in any waking hour."""
    hits, trials = hits * history.is_deed[triggers], trials * history.is_deed[triggers]
    after_others = (hits.sum(1, keepdims=True) - hits) / (trials.sum() - trials + 1)
    active_days = len(np.unique(history.clock[history.deeds] // DAY))
    hours = np.bincount(history.name, history.hours_foretold)[actions, None]
    chances: Floats = np.maximum(after_others, hours / (active_days * WAKING_HOURS))
    return chances


def _telling_run(outcomes: Flags, runs: Ints) -> int:
    """The length of run that the action clearly waits for, or else 1."""
    gains = {1: CLEARLY}
    for length in range(2, min(int(runs.max()), LONGEST_RUN) + 1):
        then, sooner = outcomes[runs == length], outcomes[runs < length]
        if then.sum() >= FEWEST_HITS and len(sooner) and then.mean() > sooner.mean():
            gains[length] = _fit(then) + _fit(sooner) - _fit(outcomes[runs <= length])
    return max(gains, key=gains.__getitem__)


def _fit(outcomes: Flags) -> float:
    return likelihood(int(outcomes.sum()), len(outcomes))
