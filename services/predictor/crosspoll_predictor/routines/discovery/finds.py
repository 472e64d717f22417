"""A possible habit, and the test that tells it from a coincidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, inf, log

from crosspoll_predictor.routines.habits import Habit, Record
from crosspoll_predictor.routines.units import DAY, MINUTE

NAMES_SEARCHED = 64
LEAST_SHARE = 0.4
WAKING_HOURS = 12
GREATEST_DRIFT = 75 * MINUTE
COINCIDENCES = 0.02
"""Roughly how many habits one search may find in a log that has none."""


@dataclass(frozen=True)
class Find:
    habit: Habit
    """It has an id if it continues a known habit."""
    record: Record
    surprise: float
    """Beyond what the best of so many tries would show by luck, in nats."""


def surprise(record: Record, chance: float, tries: int) -> float:
    """By the binomial tail, with Bonferroni's correction."""
    hits, trials = int(record.hit.sum()), len(record.hit)
    chance = max(chance, 0.02)
    if hits <= trials * chance or hits < trials * LEAST_SHARE:
        return -inf
    tail = sum(
        comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(hits, trials + 1)
    )
    return log(COINCIDENCES / (tail * tries))


def likelihood(hits: float, trials: float) -> float:
    """Its logarithm, at the rate that fits best."""
    return sum(part * log(part / trials) for part in (hits, trials - hits) if part)


def continued(habit: Habit, among: Sequence[Habit]) -> Habit | None:
    """The one that is the same habit, give or take some drift."""
    same = [
        other
        for other in among
        if (other.action, other.after) == (habit.action, habit.after)
        and (drift(habit, other) <= GREATEST_DRIFT or other.id == habit.id)
    ]
    return min(same, key=lambda other: drift(habit, other), default=None)


def drift(habit: Habit, other: Habit) -> int:
    return min((other.at - habit.at) % DAY, (habit.at - other.at) % DAY)
