"""What a frame costs for a person with a month of history, and for one with ten."""

import random
import statistics
import time
from contextlib import ExitStack
from datetime import timedelta
from itertools import cycle, islice

import httpx
from prometheus_client.parser import text_string_to_metric_families

from crosspoll_client.observations import Did, History, PastActivity, PastVisit
from crosspoll_common import clock
from crosspoll_events.frames import FrameBuilt
from tests.bench.hosting import UNHURRIED, meetings_at, up
from tests.bench.measure import Ceiling
from tests.support.stack import wait_for

USUAL_DAYS, TIMES = 30, 10
FRAMES = 40
REST_SECONDS = 0.1
ROUTINE = {
    7: "make coffee",
    8: "read the news",
    9: "check email",
    10: "review pull requests",
    12: "have lunch",
    14: "write",
    16: "answer messages",
    18: "cook",
    21: "read",
}
ERRANDS = [f"errand {number}" for number in range(60)]
STAYS = ((0, 8, 52.50), (9, 17, 52.53), (18, 19, 52.56))
"""From one hour to another, at a latitude."""


def run(folder, options):
    frames = max(1, round(FRAMES * options.scale))
    with up(folder) as stack, ExitStack() as clients:
        people = [
            clients.enter_context(_person(stack, days)) for days in (USUAL_DAYS, USUAL_DAYS * TIMES)
        ]
        rounds = [
            [_seconds_a_frame(stack, person, frames) for person in people]
            for _ in range(options.repeats)
        ]
    usual, long = (statistics.median(side) * 1e3 for side in zip(*rounds, strict=True))
    print(f"A frame takes {usual:.1f} ms with the usual history, and {long:.1f} ms with more")
    ratio = statistics.median(long / usual for usual, long in rounds)
    return [Ceiling(f"time a frame, with {TIMES} times the history", [ratio], 1.5, "x")]


def _person(stack, days):
    with stack.client() as operator:
        client = stack.client(operator.add_user(f"days{days}").token)
    teach(client, days)
    return client


def teach(client, days):
    client.change_settings(UNHURRIED | {"retention.patterns_max_age_days": 365})
    today = clock.now().replace(hour=0, minute=0, second=0, microsecond=0)
    lived = [_day(today - timedelta(ago), random.Random(ago)) for ago in range(days, 0, -1)]
    for first in range(0, days, USUAL_DAYS):
        activities, visits = zip(*lived[first : first + USUAL_DAYS], strict=True)
        client.import_history(History(activities=sum(activities, ()), visits=sum(visits, ())))
    hours = {f"Meeting{hour}": clock.now() + timedelta(hours=hour) for hour in (2, 4, 6, 24)}
    client.push(meetings_at(hours, timedelta(minutes=30)))
    wait_for(lambda: (found := client.routines()).routines and not found.learning, 600)


def _day(midnight, chance):
    def near(hour):
        return midnight + timedelta(hours=hour, minutes=chance.uniform(0, 40))

    done = [(hour, action) for hour, action in ROUTINE.items() if chance.random() < 0.85]
    done += ((chance.randrange(8, 22), action) for action in chance.sample(ERRANDS, 3))
    return (
        tuple(PastActivity(action=action, time=near(hour)) for hour, action in done),
        tuple(PastVisit(start=near(a), end=near(b), lat=lat, lng=13.4) for a, b, lat in STAYS),
    )


def _seconds_a_frame(stack, person, frames):
    """What the collector and the predictor take to decide, commit and publish."""
    since, before = clock.now().isoformat(), _batch_seconds(stack)
    for action in islice(cycle(ROUTINE.values()), frames):
        person.push(Did(action=action))
        time.sleep(REST_SECONDS)
    built = stack.events(FrameBuilt.name, since=since)
    assert len(built) >= frames / 2, "the pushes made few frames"
    return (_batch_seconds(stack) - before) / len(built)


def _batch_seconds(stack):
    return sum(
        sample.value
        for family in text_string_to_metric_families(httpx.get(f"{stack.url}/metrics").text)
        for sample in family.samples
        if sample.name == "crosspoll_batch_seconds_sum"
        and sample.labels["service"] in ("collector", "predictor")
    )
