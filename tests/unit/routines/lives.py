"""Short lives with known habits. Day 0 is a Monday."""

from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

from crosspoll_events.activities import Activity
from crosspoll_predictor.routines import relearn

BERLIN = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2026, 6, 1)  # noqa: DTZ001


def at(day, clock="00:00", plus=0, zone=BERLIN):
    hours, minutes = map(int, clock.split(":"))
    since = timedelta(days=day, hours=hours, minutes=minutes, seconds=round(plus * 60))
    return (MONDAY + since).replace(tzinfo=zone)


def did(action, time, kind="action", **more):
    return Activity(time=time, action=action, kind=kind, **more)


def learned(*strands):
    return relearn([activity for strand in strands for activity in strand], BERLIN, {})


def weekdays(start, end):
    return [day for day in range(start, end) if day % 7 < 5]


def emails(days, seed=0, clock="08:30", zone=BERLIN):
    dice = Random(seed)
    return [did("check email", at(day, clock, dice.uniform(-10, 10), zone)) for day in days]


def most_of(days, count, seed):
    return sorted(Random(seed).sample(days, count))


def pomodoros(start, count=3):
    starts = [start + timedelta(minutes=28 * n) for n in range(count)]
    return [did("pomodoro", time, "work", until=time + timedelta(minutes=25)) for time in starts]


def focus(days, seed=0, keeps=0.92):
    dice = Random(seed)
    for day in days:
        start = at(day, "09:00", dice.uniform(0, 360))
        yield from pomodoros(start)
        if dice.random() < keeps:
            yield did("take a break", start + timedelta(minutes=dice.uniform(82, 86)))


def answered(trigger, action, days, seed=0, **more):
    dice = Random(seed)
    for day in days:
        time = at(day, "08:00", dice.uniform(0, 720))
        yield did(trigger, time, **more)
        yield did(
            action, time + timedelta(minutes=dice.uniform(2, 12)), place=more.get("place", "")
        )


def noise(days, seed=0, a_day=5, kinds=8):
    dice = Random(seed)
    return [
        did(f"errand {dice.randrange(kinds)}", at(day, "08:00", dice.uniform(0, 840)))
        for day in days
        for _ in range(dice.randint(0, 2 * a_day))
    ]
