"""Simulated people of many kinds, each settled by a seed."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random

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
_weekly = partial(appointment, weekly=True)

# For each kind: how many actions, how many of each strand, and how much roaming in a day.
KINDS: dict[
    str, tuple[tuple[int, int], dict[Maker, tuple[int, int]], tuple[float, float] | None]
] = {
    "few habits": ((3, 30), {appointment: (1, 3), _weekly: (0, 1), response: (0, 1)}, None),
    "one rhythm": ((3, 30), {sprints: (0, 1), response: (1, 2), chore: (0, 1)}, None),
    "assisted": (
        (10, 40),
        {appointment: (1, 4), _weekly: (0, 3), response: (1, 4), sprints: (0, 1), chain: (0, 1)},
        (0.5, 8),
    ),
    "timetabled": ((8, 30), {_weekly: (2, 8), choice: (0, 3), appointment: (0, 1)}, (0.7, 7)),
    "customer": ((3, 10), {choice: (2, 5), _weekly: (0, 2)}, (0.1, 1.5)),
    "home": ((6, 16), {chain: (2, 4), choice: (0, 2), chore: (0, 2)}, (3, 30)),
    "time tracker": ((4, 20), {appointment: (0, 3), _weekly: (0, 4), sprints: (0, 1)}, (2, 12)),
    "phone": ((10, 45), {appointment: (0, 2), chain: (0, 2)}, (15, 90)),
    "check-ins": ((10, 60), {choice: (0, 3), _weekly: (0, 2), chain: (0, 1)}, (0.4, 5)),
}


def person(seed: int) -> list[Activity]:
    """Some weeks of one life, in order, with its holidays, its changes and its patchy logging."""
    dice = Random(seed)
    vocabulary, counts, roams = list(KINDS.values())[seed % len(KINDS)]
    actions = [f"action {n}" for n in range(dice.randint(*vocabulary))]
    makers = [maker for maker, count in counts.items() for _ in range(dice.randint(*count))]
    if roams:
        makers.append(partial(roaming, a_day=between(dice, *roams)))
    strands = [maker(dice, actions) for maker in makers]
    churn, upheaval = between(dice, 0.001, 0.03), dice.choice([0, 0, 0.015])
    leaves, comes_back = dice.choice([0, between(dice, 0.01, 0.12)]), between(dice, 0.1, 0.8)
    logs, patchy = dice.choice([1, 1, dice.uniform(0.6, 1)]), dice.choice([0, 0, 0.5])
    stutters = dice.choice([0, 0, between(dice, 0.02, 0.2)])

    activities: list[Activity] = []
    first, is_away = dice.randrange(7), False
    for day in range(first, first + dice.randint(25, 130)):
        changes = 0.7 if dice.random() < upheaval else churn
        strands = [
            maker(dice, actions) if dice.random() < changes else strand
            for maker, strand in zip(makers, strands, strict=True)
        ]
        is_away = dice.random() > comes_back if is_away else dice.random() < leaves
        logged = 0 if is_away else logs * (1 - patchy * dice.random() ** 2)
        for doing in (doing for strand in strands for doing in strand(day)):
            if dice.random() < logged:
                activities.append(_activity(day, doing))
                if dice.random() < stutters:
                    later = doing._replace(minute=doing.minute + between(dice, 1, 90))
                    activities.append(_activity(day, later))
    return sorted(activities, key=lambda activity: activity.time)[:MOST_ACTIVITIES]


def _activity(day: int, doing: Doing) -> Activity:
    time = MONDAY + timedelta(days=day, seconds=round(doing.minute * 60))
    until = time + timedelta(minutes=doing.lasts) if doing.lasts else None
    return Activity(time=time, action=doing.action, kind=doing.kind, place=doing.place, until=until)
