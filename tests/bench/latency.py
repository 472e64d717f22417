"""From a pushed observation to its card on a device, beside as many bare hops."""

import asyncio
import json
import statistics
import time
from contextlib import asynccontextmanager
from datetime import timedelta

import asyncpg
import httpx
import nats
from nats.js import api

from crosspoll_cli.stack import saved_addresses
from crosspoll_common import clock
from tests.bench.hosting import UNHURRIED, device, meetings_at, up
from tests.bench.measure import Ceiling, percentile

PUSHES = 200
WARM_UP = 10
HOPS = ("collector", "predictor", "safety", "router", "device")
"""Each waits for one durable publish. The first is the gateway's."""
SOON = timedelta(minutes=10)
REST_SECONDS = 0.05


def run(folder, options):
    pushes = max(1, round(PUSHES * options.scale))
    with up(folder) as stack:
        rounds = [asyncio.run(_race(stack, number, pushes)) for number in range(options.repeats)]
    targets = []
    for label, share in (("p50", 0.5), ("p99", 0.99)):
        ours, bare = (
            percentile([wait for each in rounds for wait in each[side]], share) for side in (0, 1)
        )
        spread = [percentile(a, share) / percentile(b, share) for a, b in rounds]
        print(
            f"{label}: crosspoll {ours * 1e3:.1f} ms, the floor {bare * 1e3:.1f} ms; by round "
            f"{min(spread):.1f}x to {max(spread):.1f}x, median {statistics.median(spread):.1f}x"
        )
        targets.append(Ceiling(f"push to card, {label}, beside the floor", [ours / bare], 4, "x"))
    return targets


async def _race(stack, number, pushes):
    """They take turns, and each starts from rest."""
    ours, bare = [], []
    async with _crosspoll(stack, f"user{number}") as push, _floor(stack) as relay:
        for turn in range(WARM_UP + pushes):
            for waits, rival in ((ours, push), (bare, relay)):
                await asyncio.sleep(REST_SECONDS)
                waits.append(await rival(turn))
    return ours[WARM_UP:], bare[WARM_UP:]


@asynccontextmanager
async def _crosspoll(stack, user):
    with stack.client() as operator, stack.client(operator.add_user(user).token) as client:
        client.change_settings(UNHURRIED)
        credentials, source = client.add_device("phone"), client.add_push_source("phone")
        cards = asyncio.Queue()
        headers = {"Authorization": f"Bearer {source.token}"}
        async with (
            device(credentials, cards.put_nowait),
            httpx.AsyncClient(base_url=stack.url, headers=headers) as http,
        ):

            async def tell(calendar):
                body = calendar.model_dump(mode="json")
                (await http.post("/v1/observations", json=body)).raise_for_status()

            async def push(turn):
                """A meeting that is about to start. It is taken away again, off the clock."""
                calendar = meetings_at({f"Meeting{turn}": clock.now() + SOON}, SOON)
                started = time.perf_counter()
                await tell(calendar)
                card = await asyncio.wait_for(cards.get(), 30)
                waited = time.perf_counter() - started
                assert card.title.startswith(f"Meeting{turn} "), card
                await tell(meetings_at({}, SOON))
                await asyncio.sleep(REST_SECONDS)
                return waited

            yield push


@asynccontextmanager
async def _floor(stack):
    """Each hop inserts the message, commits, and publishes it on. There is no HTTP and no rule."""
    addresses, arrived = saved_addresses(stack.folder), asyncio.Queue()
    client, database = (
        await nats.connect(addresses.nats_url),
        await asyncpg.connect(addresses.postgres_url),
    )
    jetstream = client.jetstream()
    await jetstream.add_stream(name="BARE", subjects=["bare.*"])
    await database.execute("CREATE TABLE bare (hop text, body bytea)")

    async def pass_on(hop, body):
        await database.execute("INSERT INTO bare VALUES ($1, $2)", hop, body)
        await jetstream.publish(f"bare.{hop}", body)

    async def arrive(message):
        arrived.put_nowait(message)

    for hop, following in zip(HOPS, (*HOPS[1:], None), strict=True):

        async def take(message, following=following):
            await (pass_on(following, message.data) if following else arrive(message))

        config = api.ConsumerConfig(ack_policy=api.AckPolicy.NONE, mem_storage=True)
        await jetstream.subscribe(f"bare.{hop}", cb=take, config=config, manual_ack=True)

    async def relay(turn):
        started = time.perf_counter()
        await pass_on(HOPS[0], json.dumps({"turn": turn, "text": "x" * 1_000}).encode())
        await asyncio.wait_for(arrived.get(), 30)
        return time.perf_counter() - started

    try:
        yield relay
    finally:
        await jetstream.delete_stream("BARE")
        await database.execute("DROP TABLE bare")
        await asyncio.gather(client.close(), database.close())
