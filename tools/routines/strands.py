"""The strands that a simulated life is woven from.

Each takes a person's dice and vocabulary, settles its own traits, and returns what it does on a
given day. Times are minutes after that day's midnight. Every range here is a guess at how widely
people differ, and none was measured.
"""

from collections.abc import Callable, Iterator
from math import cos, exp, log, pi
from random import Random
from typing import NamedTuple

from crosspoll_events.activities import ActivityKind


class Doing(NamedTuple):
    minute: float
    action: str
    kind: ActivityKind = "action"
    lasts: float = 0
    place: str = ""


Strand = Callable[[int], Iterator[Doing]]


def between(dice: Random, low: float, high: float) -> float:
    """Even over orders of magnitude."""
    return exp(dice.uniform(log(low), log(high)))


def _tastes(dice: Random, count: int, evenness: float) -> list[float]:
    return [dice.gammavariate(evenness, 1) + 1e-4 for _ in range(count)]


def _some_days(dice: Random) -> set[int]:
    return set(dice.choice([range(7), range(7), range(5), range(5), range(5), (5, 6)]))


def _few_days(dice: Random) -> set[int]:
    return set(dice.sample(range(dice.choice([5, 5, 7])), dice.randint(1, 3)))


def _own_or_shared(dice: Random, actions: list[str]) -> str:
    return dice.choice([f"habit {dice.randrange(1000)}", dice.choice(actions)])


def appointment(dice: Random, actions: list[str], *, weekly: bool = False) -> Strand:
    """A class, a stand-up or a pill: one action at one time, kept more or less well."""
    action = dice.choice(actions) if weekly else _own_or_shared(dice, actions)
    days = _few_days(dice) if weekly else _some_days(dice)
    at, jitter = dice.uniform(6 * 60, 22 * 60), between(dice, 2, 25 if weekly else 50)
    keeps = dice.choice([dice.betavariate(2, 1.5), dice.betavariate(8, 1)])
    drift = between(dice, 1, 8) * (dice.random() < 0.1)

    def on(day: int) -> Iterator[Doing]:
        nonlocal at
        at += dice.gauss(0, drift)
        if day % 7 in days and dice.random() < keeps:
            yield Doing(at + dice.gauss(0, jitter * (3 if dice.random() < 0.05 else 1)), action)

    return on


def choice(dice: Random, actions: list[str]) -> Strand:
    """A meal or an outing: loosely timed, at one of several venues, by tastes that change."""
    usual, jitter = dice.uniform(7 * 60, 23 * 60), between(dice, 15, 120)
    venues = dice.sample(actions, min(len(actions), dice.randint(1, 6)))
    tastes, fickle = _tastes(dice, len(venues), 0.6), between(dice, 0.02, 0.35)
    rut, shift, goes = dice.gauss(0.2, 0.5), between(dice, 5, 90), dice.betavariate(2.5, 2)

    def kind_of_day() -> tuple[float, float, list[float]]:
        leanings = _tastes(dice, len(venues), dice.choice([0.5, 2, 10]))
        return usual + dice.gauss(0, shift), goes ** between(dice, 0.4, 2.5), leanings

    kinds = [kind_of_day() for _ in range(dice.choice([1, 2, 2, 5]))]
    week = [dice.choice(kinds) for _ in range(5)] + [dice.choice([kinds[0], kind_of_day()])] * 2
    last = ""

    def on(day: int) -> Iterator[Doing]:
        nonlocal tastes, last
        tastes = [taste * exp(dice.gauss(0, fickle)) for taste in tastes]
        at, chance, leanings = week[day % 7]
        if dice.random() < chance:
            weights = [
                taste * leaning * exp(rut * (venue == last))
                for venue, taste, leaning in zip(venues, tastes, leanings, strict=True)
            ]
            [last] = dice.choices(venues, weights)
            yield Doing(at + dice.gauss(0, jitter), last)

    return on


def chain(dice: Random, actions: list[str]) -> Strand:
    """Getting up, or winding down: steps in a usual order, from a start that varies."""
    steps = [(dice.choice(actions), between(dice, 2, 100)) for _ in range(dice.randint(2, 6))]
    at, jitter, days = dice.uniform(5 * 60, 23 * 60), between(dice, 5, 150), _some_days(dice)
    lie_in, keeps = dice.choice([0, dice.uniform(0, 150)]), dice.betavariate(5, 1)
    skips, looseness = dice.betavariate(1, 5), between(dice, 0.1, 0.8)

    def on(day: int) -> Iterator[Doing]:
        minute = at + dice.gauss(0, jitter) + lie_in * (day % 7 >= 5)
        if day % 7 in days and dice.random() < keeps:
            for action, takes in steps:
                if dice.random() > skips:
                    yield Doing(minute, action)
                    minute += takes * exp(dice.gauss(0, looseness))

    return on


def roaming(dice: Random, actions: list[str], a_day: float) -> Strand:
    """Rooms, apps, projects or haunts: each follows from the last, the hour and the mood."""
    count = len(actions)
    tastes = [(rank + 1) ** -between(dice, 0.8, 1.6) for rank in range(count)]
    order, fickle = between(dice, 0.15, 5), between(dice, 0.02, 0.4)
    follows = [_tastes(dice, count, order) for _ in actions]
    peaks = [(dice.uniform(0, 1440), between(dice, 0.2, 3)) for _ in actions]
    weekend, takes = _tastes(dice, count, 1.5), [between(dice, 0.3, 2.5) for _ in actions]
    again, returns = dice.choice([0, 0, 0.3, 1, 4]), dice.choice([1, 1, 2, 5])
    sated, novelty = between(dice, 0.2, 3), dice.choice([0, between(dice, 0.005, 0.25)])
    wakes, awake = dice.uniform(360, 660), dice.uniform(480, 1050)
    jitter, burst = between(dice, 10, 120), dice.uniform(0.4, 1.6)
    rests = dice.choice([0.05, 0.6, 1, 1])
    last = before = 0

    def on(day: int) -> Iterator[Doing]:
        nonlocal tastes, last, before
        tastes = [t * exp(dice.gauss(0, fickle)) for t in tastes]
        tastes = [(t / max(tastes)) ** 0.99 for t in tastes]
        is_weekend, today = day % 7 >= 5, set[int]()
        pace = awake / a_day * exp(dice.gauss(0, 0.3) - burst**2 / 2)
        minute = wakes + dice.gauss(0, jitter) + dice.expovariate(a_day / awake) * (a_day < 4)
        while minute < wakes + awake and (today or not is_weekend or dice.random() < rests):
            weights = [
                tastes[n]
                * follows[last][n]
                * exp(peaks[n][1] * cos((minute - peaks[n][0]) * pi / 720))
                * (weekend[n] if is_weekend else 1)
                * (again if n == last else returns if n == before else 1)
                * (sated if n in today else 1)
                + 1e-9
                for n in range(count)
            ]
            before, [last] = last, dice.choices(range(count), weights)
            today.add(last)
            is_new = dice.random() < novelty
            yield Doing(minute, f"novelty {dice.randrange(300)}" if is_new else actions[last])
            minute += 0.2 + pace * takes[last] * exp(dice.gauss(0, burst))

    return on


def response(dice: Random, actions: list[str]) -> Strand:
    """Rain, the end of a meeting or arriving somewhere, and what the person may do about it."""
    name, action = f"trigger {dice.randrange(1000)}", _own_or_shared(dice, actions)
    kinds: list[ActivityKind] = ["cue", "cue", "arrival", "action"]
    kind, a_day, delay = dice.choice(kinds), between(dice, 0.08, 2), between(dice, 1, 30)
    answers = dice.choice([0, dice.random(), dice.betavariate(9, 1), dice.betavariate(9, 1)])

    def on(day: int) -> Iterator[Doing]:
        minute = 420.0
        while (minute := minute + dice.expovariate(a_day / 840)) < 1260:
            yield Doing(minute, name, kind, place=name if kind == "arrival" else "")
            if dice.random() < answers:
                yield Doing(minute + delay * exp(dice.gauss(0, 0.5)), action)
            minute += 30

    return on


def sprints(dice: Random, actions: list[str]) -> Strand:
    """Pomodoros or sets at the gym: a few of one thing, and then another."""
    work, rest = f"sprint {dice.randrange(1000)}", _own_or_shared(dice, actions)
    length, run, days = dice.uniform(10, 55), dice.randint(2, 4), _some_days(dice)
    at, jitter = dice.uniform(480, 900), between(dice, 3, 120)
    keeps, is_timed = dice.betavariate(6, 1), dice.random() < 0.5
    rounds, strays = dice.randint(1, 3), dice.choice([0, 0, 0.3])

    def on(day: int) -> Iterator[Doing]:
        minute = at + dice.gauss(0, jitter)
        for _ in range(rounds * (day % 7 in days)):
            for _ in range(dice.randint(1, 5) if dice.random() < strays else run):
                yield Doing(minute, work, "work", length * is_timed)
                minute += length + dice.uniform(0, 5)
            if dice.random() < keeps:
                yield Doing(minute, rest)
            minute += between(dice, 15, 200)

    return on


def chore(dice: Random, actions: list[str]) -> Strand:
    """A feed or the laundry: due again some time after it was last done."""
    action, looseness = dice.choice(actions), between(dice, 0.03, 0.5)
    every = dice.choice([between(dice, 90, 500), 1440 * dice.randint(2, 5)])
    minute = dice.uniform(420, 1300)

    def on(day: int) -> Iterator[Doing]:
        nonlocal minute
        while minute < 1440:
            yield Doing(minute, action)
            minute += every + min(every, 300) * (exp(dice.gauss(0, looseness)) - 1)
        minute -= 1440

    return on
