"""Rebuilds the router's cards from the log, beside FastStream and the floor."""

import asyncio
import gc
import time
from collections import Counter

import psutil

from crosspoll_cli.stack import LocalStack
from crosspoll_common import operations
from crosspoll_common.database import migrate
from crosspoll_common.parking import inputs_of, outputs_of
from crosspoll_common.resources import connect
from crosspoll_common.service import package_of
from crosspoll_events.subjects import PARTITIONS, event_filter
from crosspoll_router.projection import CARDS
from crosspoll_router.rules import RULES
from tests.bench import crowd, rebuild_rivals
from tests.bench.loading import load
from tests.bench.measure import Stopwatch, Target
from tests.support.servers import config_for

EVENTS = 200_000
FASTSTREAM_SHARE = 0.05
EXPIRED = 2_000
TYPES = inputs_of(RULES) | outputs_of(RULES)
FILTERS = [event_filter(type_name=name) for name in sorted(TYPES)]


def run(folder, options):
    with LocalStack(folder) as stack:
        return _run(stack, options)


def _run(stack, options):
    members = crowd.gather(EVENTS * options.scale, TYPES)
    events = sum(record.type in TYPES for member in members for record in member.life.log)
    end = load(stack, crowd.shared_log(members))
    print(f"{len(members):,} users, {end:,} events, of which the router reads {events:,}")
    gc.collect()
    gc.freeze()  # Or whoever is being timed pays for walking the simulations.
    watch = Stopwatch(psutil.Process(stack.pid("nats")))
    asyncio.run(_race(stack.addresses, watch, members, events, options.repeats))
    gc.unfreeze()
    watch.report()
    return [
        Target(f"rebuild beside {rival}", watch.ratios("crosspoll", rival), at_least)
        for rival, at_least in (("FastStream", 8), ("the floor", 0.5))
    ]


async def _race(addresses, watch, members, events, repeats):
    async with connect(config_for(addresses)) as resources, resources.postgres.acquire() as db:
        log, prefix = resources.log, max(1, int(events * FASTSTREAM_SHARE))
        await log.raise_marks(
            RULES.name, dict.fromkeys(range(PARTITIONS), await log.last_sequence())
        )
        await migrate(db, RULES.name, package_of(RULES))
        await rebuild_rivals.set_aside(log, FILTERS, prefix)

        async def crosspoll():
            async with watch.timing("crosspoll", events):
                async for _ in operations.rebuild(RULES, resources):
                    pass
            await _check(db, members)

        async def floor():
            async with watch.timing("the floor", events):
                await rebuild_rivals.floor(log.nats, db, FILTERS)
            assert await db.fetchval("SELECT count(DISTINCT id) FROM bare") == events

        async def faststream():
            async with (
                rebuild_rivals.faststream(addresses.nats_url, db, FILTERS, prefix) as work,
                watch.timing("FastStream", prefix),
            ):
                await work()
            assert await db.fetchval("SELECT count(DISTINCT id) FROM bare") == prefix

        for _ in range(repeats):
            for rival in (crosspoll, floor, faststream):
                await rebuild_rivals.empty_table(db)
                await db.execute("CHECKPOINT")  # Nobody pays for writing out another's rows.
                await _warm(log)
                await rival()
        await _expire_the_oldest(log)


async def _expire_the_oldest(log):
    """It has no target, but bounds how many users retention can keep up with."""
    count, began = min(EXPIRED, await log.last_sequence()), time.perf_counter()
    for sequence in range(1, count + 1):
        assert await log.erase(sequence)
    print(f"Retention would erase {count / (time.perf_counter() - began):,.0f} events a second")


async def _warm(log):
    """The server drops a block from its cache after some idle seconds, so touch them all."""
    for sequence in range(1, await log.last_sequence(), 500):
        await log.at(sequence)


async def _check(db, members):
    """The rebuild must arrive at the cards and the states that the rules made when live."""
    cards, states = Counter(), {}
    for member in members:
        for row in member.life.rows(CARDS):
            card_id = member.own(row["id"].encode()).decode()
            cards[member.name, card_id, row["stage"], row["delivered_at"], row["seen_at"]] += 1
        state = member.life.users[RULES.name].state
        states[member.name] = member.own(state.dump().encode()).decode()
    rows = await db.fetch("SELECT user_id, id, stage, delivered_at, seen_at FROM router.cards")
    assert Counter(map(tuple, rows)) == cards, "the rebuilt cards differ from the live ones"
    rows = await db.fetch("SELECT user_id, state FROM router.states")
    assert dict(map(tuple, rows)) == states, "the rebuilt states differ from the live ones"
