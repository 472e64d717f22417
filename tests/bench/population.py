"""A thousand users with calendar feeds, and then ten thousand, each for one round of reads."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import NamedTuple

import psutil

from crosspoll_common import clock
from crosspoll_events.cards import DeliveryRequested
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from tests.bench.feeds import Feeds
from tests.bench.hosting import LEAD, UNHURRIED, stored, up
from tests.bench.measure import Ceiling, cpu_seconds, megabytes, percentile

FEW, MANY = 1_000, 10_000
ROUND = timedelta(seconds=DEFAULT_SETTINGS.collection.calendar_sync_interval_sec)
IDLE_SECONDS = 20
GRACE = timedelta(seconds=10)
"""For what came due at the very end of a round."""


class Round(NamedTuple):
    cpu_an_event: float
    """Net of the idle stack's, which would flatter the smaller crowd's cost."""
    lateness: list[float]
    """Of each reminder, in the order in which they came due."""


def run(folder, options):
    sizes = [max(1, round(size * options.scale)) for size in (FEW, MANY)]
    settings = _early_afternoon()
    with (
        Feeds(settings.at(settings.day_of(clock.now()))) as feeds,
        up(folder, CROSSPOLL_ALLOW_PRIVATE_SOURCES="true") as stack,
    ):
        idle, rounds = _idle_share(stack), []
        for present, size in zip((0, *sizes), sizes, strict=False):
            _join(stack, feeds, settings, range(present, size))
            rounds.append(_watch(stack, feeds, size, idle))
    few, many = rounds
    third = max(1, len(many.lateness) // 3)
    growth = percentile(many.lateness[-third:], 0.9) - percentile(many.lateness[:third], 0.9)
    ratio = many.cpu_an_event / few.cpu_an_event
    return [
        Ceiling(f"CPU an event at {sizes[1]:,} users, beside {sizes[0]:,}", [ratio], 1.5, "x"),
        Ceiling("growth of the reminders' p90 lateness within a round", [growth], 1, " s"),
        Ceiling("p99 lateness of reminders", [percentile(many.lateness, 0.99)], 10, " s"),
    ]


def _early_afternoon():
    """A zone where it is past 13:00, so that any run falls among the day's meetings."""
    ahead = (13 - clock.now().hour + 11) % 24 - 11
    return Settings(timezone=f"Etc/GMT{-ahead:+d}")


def _idle_share(stack):
    process = psutil.Process(stack.up.process.pid)
    time.sleep(IDLE_SECONDS / 4)
    before = cpu_seconds(process)
    time.sleep(IDLE_SECONDS)
    return (cpu_seconds(process) - before) / IDLE_SECONDS


def _join(stack, feeds, settings, people):
    started = time.perf_counter()
    with stack.client() as operator, ThreadPoolExecutor(16) as threads:

        def join(person):
            token = operator.add_user(f"user{person}").token
            with stack.client(token) as client:
                client.change_settings(UNHURRIED | {"timezone": settings.timezone})
                client.add_source(url=f"{feeds.url}/{person}.ics")

        list(threads.map(join, people))
    print(f"{len(people):,} users joined in {time.perf_counter() - started:.0f} s")
    time.sleep(GRACE.total_seconds())


def _watch(stack, feeds, size, idle):
    process, seconds = psutil.Process(stack.up.process.pid), ROUND.total_seconds()
    before, start = stored(stack), clock.now()
    cpu, own = cpu_seconds(process), sum(process.cpu_times()[:2])
    time.sleep(seconds)
    cpu, own = cpu_seconds(process) - cpu, sum(process.cpu_times()[:2]) - own
    after = stored(stack)
    time.sleep(GRACE.total_seconds())

    unread = sum(feeds.last_read[person] < start for person in range(size))
    assert not unread, f"{unread} calendars were not read in their round"
    lateness, events = _lateness(stack, feeds, size, start), after.events - before.events
    net = (cpu - idle * seconds) / events
    print(
        f"{size:,} users: {events / seconds:.1f} events/s; {cpu / seconds:.1%} of a core, of which "
        f"{own / seconds:.1%} in Python; {net * 1e3:.2f} ms an event, net of {idle:.1%} at rest\n"
        f"  {len(lateness)} reminders, late by {percentile(lateness, 0.5):.2f} s (p50) and "
        f"{percentile(lateness, 0.99):.2f} s (p99); {megabytes(process):,.0f} MB of memory\n"
        f"  the log grew by {(after.log_bytes - before.log_bytes) / size:,.0f} bytes a user, to "
        f"{after.log_bytes / 1e6:,.0f} MB; Postgres holds {after.postgres_bytes / 1e6:,.0f} MB"
    )
    return Round(net, lateness)


def _lateness(stack, feeds, size, start):
    sent = {}
    for event in stack.events(DeliveryRequested.name, since=start.isoformat()):
        title = event["data"]["delivery"]["title"].split()
        sent.setdefault((event["user"], *title[:2]), start.fromisoformat(event["time"]))
    due = sorted(
        (at - LEAD, (f"user{person}", "Review", str(number)))
        for person in range(size)
        for number, at in enumerate(feeds.starts(person))
        if start <= at - LEAD < start + ROUND
    )
    missing = [key for _, key in due if key not in sent]
    assert due, "no reminder came due: raise --scale"
    assert not missing, f"{len(missing)} of {len(due)} reminders were not sent, as {missing[0]}"
    return [(sent[key] - at).total_seconds() for at, key in due]
