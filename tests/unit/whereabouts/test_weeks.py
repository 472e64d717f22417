"""Simulated lives, as a noisy phone reports them."""

from datetime import timedelta
from itertools import pairwise
from math import dist
from random import Random

import pytest

from crosspoll_collector.whereabouts.stays import stays_in
from crosspoll_events.observations import Fix
from crosspoll_events.places import PlaceNamed
from tests.unit.whereabouts.town import DAY, GYM, HOME, HOUR, OFFICE, at, point, visit

METRES_A_MINUTE = 400


def fortnight(random):
    """The true stays, as (start, end, where)."""
    departures = []
    for day in range(14):
        if day % 7 < 5:
            plan = (
                [(8.5, OFFICE), (17.5, GYM), (19, HOME)]
                if day % 2
                else [(8.5, OFFICE), (17.5, HOME)]
            )
            departures += [
                (day * DAY + int(h * HOUR) + random.randint(-15, 15), to) for h, to in plan
            ]
    stays, start, where = [], 0, HOME
    for leaves, to in departures:
        stays.append((start, leaves, where))
        start, where = leaves + round(dist(where, to) / METRES_A_MINUTE), to
    return [*stays, (start, 14 * DAY, where)]


def reports(stays, random, every, knows_speed):
    """A fix every few minutes at rest, or with `every` None just one; and more on the way."""

    def noisy(minute, where, speed):
        accuracy = random.choice([10, 20, 40, 65, 120] if speed else [10, 20, 40])
        if every and minute % 11 == 0:
            accuracy = 1200
        where = tuple(metres + random.gauss(0, accuracy * 0.6) for metres in where)
        return minute, where, {"accuracy_m": accuracy, "speed_mps": speed if knows_speed else None}

    for (start, end, where), following in pairwise([*stays, None]):
        for minute in range(start, end, every or 14 * DAY):
            yield noisy(minute, where, 0)
        if following:
            arrives, _, to = following
            for minute in range(end + 2, arrives - 1, 2):
                share = (minute - end) / (arrives - end)
                yield noisy(
                    minute, [a + (b - a) * share for a, b in zip(where, to, strict=True)], 7
                )


@pytest.mark.parametrize(
    ("seed", "every", "knows_speed"),
    [(1, 10, True), (2, 15, False), (3, None, True), (4, None, False)],
)
def test_a_fortnight_gives_each_arrival_and_departure_once(me, seed, every, knows_speed):
    random = Random(seed)
    stays = fortnight(random)
    fixes = list(reports(stays, random, every, knows_speed))
    for minute, where, details in fixes:
        me.fix(minute, where, **details)
        if random.random() < 0.05:
            late, where, details = random.choice(fixes)
            assert late > minute or me.fix(late, where, **details) == []
    me.wait(14 * DAY)

    assert me.labels() == ["home", "work", "place 3"]
    labels = {HOME: "home", OFFICE: "work", GYM: "place 3"}
    truth = [
        (kind, labels[where], at(minute))
        for start, end, where in stays
        for kind, minute in (("arrival", start), ("departure", end))
    ]
    for activity, (kind, label, time) in zip(me.activities, truth[:-1], strict=True):
        assert (activity.kind, me.state.renamed.get(activity.place, activity.place)) == (
            kind,
            label,
        )
        assert abs(activity.time - time) <= timedelta(minutes=15)

    found = list(stays_in(Fix(time=at(m), point=point(w), **details) for m, w, details in fixes))
    assert len(found) in (len(stays) - 1, len(stays))


@pytest.mark.parametrize("seed", [*range(7), 33])
def test_any_run_of_events_keeps_the_state_sound(me, seed):
    random = Random(seed)
    spots = [HOME, (90, 0), (200, 0), (420, 0), GYM, OFFICE]
    names = ["home", "Home", "work", "Office", "place 1", "place 2", "place 9"]
    now = 0
    for _ in range(300):
        now += random.choice([0, 1, 5, 25, 600, 5000])
        where, name = random.choice(spots), random.choice(names)
        match random.randrange(12):
            case 0:
                me.state.name(PlaceNamed(label=name, was=random.choice(names)))
            case 1:
                me.state.name(PlaceNamed(label=name, point=point(where)))
            case 2:
                me.state.forget(name)
            case 3:
                me.state.expire(at(now - 30), at(now - 3000))
            case 4:
                start = random.randint(-900 * DAY, now)
                me.imports([visit(start, start + 4 * DAY, where, random.choice(["", name]))])
            case 5 | 6:
                crossing = random.choice([None, "enter", "leave"])
                me.fix(now - 2, random.choice([None, where]), region=name, crossing=crossing)
            case _:
                me.fix(now, where, speed_mps=random.choice([0, 0, 9]))
        me.wait(now)
        assert me.wait(now) == []
        assert all(instant > at(now) for instant in me.state.turning_points())
        labels = me.labels()
        assert len({label.casefold() for label in labels}) == len(labels)
        assert not me.state.renamed.keys() & set(labels)
        assert not (me.context(now).commuting and me.context(now).label)
