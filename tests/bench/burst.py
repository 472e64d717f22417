"""Many people's reminders come due in the same second, and each goes to that person's device."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from datetime import timedelta

from crosspoll_common import clock
from tests.bench.hosting import LEAD, UNHURRIED, device, meetings_at, up
from tests.bench.measure import Ceiling, percentile
from tests.support.servers import eventually

PEOPLE = 500
BETWEEN_ROUNDS = timedelta(seconds=25)
TO_PUSH_A_CALENDAR = timedelta(seconds=0.06)


def run(folder, options):
    count = max(1, round(PEOPLE * options.scale))
    with up(folder) as stack, stack.client() as operator, ThreadPoolExecutor(8) as threads:

        def join(number):
            client = stack.client(operator.add_user(f"user{number}").token)
            client.change_settings(UNHURRIED)
            return client, client.add_device("phone")

        clients, devices = zip(*threads.map(join, range(count)), strict=True)
        first = clock.now().replace(microsecond=0) + BETWEEN_ROUNDS + count * TO_PUSH_A_CALENDAR
        due = {f"Round{n}": first + n * BETWEEN_ROUNDS for n in range(options.repeats)}
        calendar = meetings_at({title: at + LEAD for title, at in due.items()}, LEAD)
        list(threads.map(lambda client: client.push(calendar), clients))
        waits = asyncio.run(_listen(devices, due))
    for title, seconds in waits.items():
        p50, p99 = percentile(seconds, 0.5), percentile(seconds, 0.99)
        print(f"{title}: {len(seconds)} cards; p50 {p50:.1f} s, p99 {p99:.1f} s")
    slowest = [percentile(seconds, 0.99) for seconds in waits.values()]
    return [Ceiling(f"p99 of {count} cards due in one second", slowest, 10, " s")]


async def _listen(devices, due):
    waits = defaultdict(list)

    def take(card):
        if (title := card.title.split()[0]) in due:
            waits[title].append((clock.now() - due[title]).total_seconds())

    async with AsyncExitStack() as connected:
        for credentials in devices:
            await connected.enter_async_context(device(credentials, take))
        assert clock.now() < min(due.values()), "the set-up ran into the first round"
        for title, at in due.items():
            await asyncio.sleep((at - clock.now()).total_seconds())
            await eventually(lambda title=title: len(waits[title]) >= len(devices), patience=120)
    assert all(len(seconds) == len(devices) for seconds in waits.values()), "a card came twice"
    return waits
