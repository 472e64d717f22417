"""Using the real servers from inside a test's own process."""

import asyncio
import inspect
from contextlib import asynccontextmanager

import asyncpg
import nats
from redis.asyncio import Redis

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_common.runner import Runner
from crosspoll_events.envelope import new_input
from crosspoll_events.subjects import event_filter


def config_for(addresses, **more):
    return Config(
        **{
            "nats_url": addresses.nats_url,
            "postgres_url": addresses.postgres_url,
            "redis_url": addresses.redis_url,
            "secret_key": "a key for tests",
            "lease_seconds": 2,
        }
        | more
    )


async def wipe(addresses):
    client = await nats.connect(addresses.nats_url)
    for stream in await client.jetstream().streams_info():
        await client.jetstream().delete_stream(stream.config.name)
    await client.close()
    await drop_schemas(addresses.postgres_url)
    async with Redis.from_url(addresses.redis_url) as redis:
        await redis.flushall()


async def drop_schemas(postgres_url):
    connection = await asyncpg.connect(postgres_url)
    for (schema,) in await connection.fetch(
        "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|public$|information_schema$)'"
    ):
        await connection.execute(f"DROP SCHEMA {schema} CASCADE")
    await connection.close()


@asynccontextmanager
async def running(service, resources):
    """The service, live, for the length of the block."""
    runner = Runner(service, resources)
    task = asyncio.create_task(runner.run())
    try:
        await eventually(lambda: runner.has_started)
        yield runner
    finally:
        runner.stop()
        await task


async def tell(resources, user, data):
    return await resources.log.append(new_input(data, user=user, time=clock.now(), source="test"))


async def logged(resources, *kinds, user=None):
    filters = [event_filter(user=user, type_name=kind.name) for kind in kinds]
    batches = resources.log.read(filters, 0, await resources.log.last_sequence())
    return [record.event() async for records in batches for record in records]


async def eventually(condition, patience=60):
    """Wait for something true, and return it. The limit only keeps a failing test from hanging."""
    async with asyncio.timeout(patience):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.02)
