"""Simulated people of many kinds, each settled by a seed."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random
from typing import NamedTuple

from crosspoll_events.activities import Activity
from tools.routines.strands import (
    Doing,
    Strand,
    appointment,
    between,
    chain,
    choice,
    chore,
    response,
    roaming,
    sprints,
)

MONDAY = datetime(2026, 1, 5, tzinfo=UTC)
MOST_ACTIVITIES = 1500

Maker = Callable[[Random, list[str]], Strand]
weekly = partial(appointment, weekly=True)


class Kind(NamedTuple):
    """Each pair is a range."""

    actions: tuple[int, int]
    strands: dict[Maker, tuple[int, int]]
    roams_a_day: tuple[float, float] | None
    steady: float
    """The share of these people whose lives and logs are settled."""


KINDS = {
    "one habit": Kind((3, 30), {appointment: (1, 1)}, None, 0.95),
    "few habits": Kind((5, 30), {appointment: (1, 3), weekly: (0, 1), response: (0, 1)}, None, 0.9),
    "one rhythm": Kind((3, 30), {sprints: (0, 1), response: (1, 2), chore: (0, 1)}, None, 0.8),
    "errands": Kind((4, 12), {appointment: (1, 2), response: (0, 2)}, (1, 8), 0.95),
    "assisted": Kind(
        (10, 40),
        {appointment: (1, 4), weekly: (0, 2), response: (0, 3), sprints: (0, 1), chain: (0, 1)},
        (0.5, 8),
        0.8,
    ),
    "timetabled": Kind((8, 30), {weekly: (2, 8), choice: (0, 3)}, (0.7, 7), 0.1),
    "customer": Kind((3, 10), {choice: (2, 5), weekly: (0, 2)}, (0.1, 1.5), 0.3),
    "home": Kind((6, 16), {chain: (2, 4), choice: (0, 2), chore: (0, 2)}, (3, 30), 0.4),
    "time tracker": Kind(
        (4, 20), {appointment: (0, 3), weekly: (0, 4), sprints: (0, 1)}, (2, 12), 0.3
    ),
    "phone": Kind((10, 45), {appointment: (0, 2), chain: (0, 2)}, (15, 90), 0.3),
    "check-ins": Kind((10, 60), {choice: (0, 3), weekly: (0, 3), chain: (0, 1)}, (0.4, 5), 0.1),
}


def person(seed: int) -> list[Activity]:
    """Some weeks of one life, in order."""
    dice = Random(seed)
    kind = list(KINDS.values())[seed % len(KINDS)]
    actions = [f"action {n}" for n in range(dice.randint(*kind.actions))]
    makers = [maker for maker, count in kind.strands.items() for _ in range(dice.randint(*count))]
    unrest = 0.1 if dice.random() < kind.steady else 1
    strands = [_changing(dice, partial(maker, dice, actions), unrest) for maker in makers]
    if kind.roams_a_day:
        strands.append(roaming(dice, actions, between(dice, *kind.roams_a_day)))
    first = dice.randrange(7)
    days = range(first, first + dice.randint(25, 110))
    activities = (_activity(*each) for each in _logged(dice, strands, days, unrest))
    return sorted(activities, key=lambda activity: activity.time)[:MOST_ACTIVITIES]


def _changing(dice: Random, make: Callable[[], Strand], unrest: float) -> Strand:
    """A habit starts with zeal that wears off, is sometimes paused, and in the end is replaced."""
    churn, tires = unrest * between(dice, 0.003, 0.04), unrest * between(dice, 0.001, 0.025)
    pauses = unrest * between(dice, 0.003, 0.06)
    strand, zeal, resumes = make(), 1.0, 0

    def on(day: int) -> Iterator[Doing]:
        nonlocal strand, zeal, resumes
        if dice.random() < churn:
            strand, zeal = make(), 1.0
        if dice.random() < pauses:
            resumes = day + round(between(dice, 1, 10))
        zeal *= 1 - tires
        doings = list(strand(day))
        if day >= resumes and dice.random() < zeal:
            yield from doings

    return on


def _logged(
    dice: Random, strands: list[Strand], days: range, unrest: float
) -> Iterator[tuple[int, Doing]]:
    """With absences, and a logger that drops some things and says others twice."""
    leaves, comes_back = unrest * between(dice, 0.005, 0.1), between(dice, 0.12, 0.9)
    drops = unrest * dice.choice([0, dice.uniform(0, 0.3)])
    patchy = unrest * dice.choice([0, 0.5])
    stutters = unrest * dice.choice([0, between(dice, 0.02, 0.2)])
    is_away = False
    for day in days:
        is_away = dice.random() > comes_back if is_away else dice.random() < leaves
        logged = 0 if is_away else (1 - drops) * (1 - patchy * dice.random() ** 2)
        for doing in (doing for strand in strands for doing in strand(day)):
            if dice.random() < logged:
                yield day, doing
                if dice.random() < stutters:
                    yield day, doing._replace(minute=doing.minute + between(dice, 1, 90))


def _activity(day: int, doing: Doing) -> Activity:
    time = MONDAY + timedelta(days=day, seconds=round(doing.minute * 60))
    until = time + timedelta(minutes=doing.lasts) if doing.lasts else None
    return Activity(time=time, action=doing.action, kind=doing.kind, place=doing.place, until=until)
