"""A process that was frozen, or whose database was dropped, goes on as if nothing had happened."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from crosspoll_common.leases import Lease
from crosspoll_common.log import EventLog
from crosspoll_common.reader import Reader
from crosspoll_common.rules import Job
from crosspoll_common.service import Worker
from crosspoll_common.workers import Workers
from crosspoll_events.envelope import Origin, encode
from tests.support.diary.rules import Echoed, ErrandRun, Noted
from tests.support.servers import drop_schemas, eventually, logged


async def test_work_that_is_cancelled_just_as_nats_replies_stops(resources):
    asking = asyncio.create_task(resources.log.last_sequence())
    while not resources.log.nats._resp_map:
        await asyncio.sleep(0)
    [reply] = resources.log.nats._resp_map.values()
    reply.add_done_callback(lambda _: asking.cancel())
    await asyncio.wait([asking])
    assert asking.cancelled()


async def test_a_service_stops_though_a_library_loses_the_cancellation(world, monkeypatch):
    take, follows = Reader.take, []

    async def deaf(reader):
        if not reader._follow:
            return await take(reader)
        follows.append(reader)
        if len(follows) > 1:
            raise asyncio.CancelledError  # So that the test fails, and does not hang.
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        return []

    monkeypatch.setattr(Reader, "take", deaf)
    async with world.running():
        await eventually(lambda: follows)
    assert len(follows) == 1


async def test_a_result_that_outlived_its_lease_is_not_logged(world):
    async with world.running():
        pass
    lease = Lease(world.postgres, "diary", "frozen", timedelta(seconds=60))
    await lease.claim()
    results = iter(["stale", "fresh"])

    async def run(user, job):
        if (text := next(results)) == "stale":
            lease._safe_until = 0
            asyncio.get_running_loop().call_soon(asyncio.ensure_future, lease.renew())
        return ErrandRun(text=text)

    workers = Workers(world.log, "diary", Worker(run, deadline_seconds=60), lease)
    workers.set("ana", [Job("a", Origin(id="a", correlation_id="a"), Noted(text="a"))])
    [result] = await eventually(lambda: logged(world.resources, ErrandRun))
    await workers.close()
    assert result.data.text == "fresh"


async def test_an_heir_decides_nothing_while_a_lease_lost_with_the_database_may_last(
    world, servers, monkeypatch
):
    async with world.running("former"):
        await world.note("a")
        await world.until_echoed("a")
        outbox, send = [], EventLog.send

        async def hold_back(log, outgoing, headers=None):
            if not outgoing.subject.endswith(Echoed.name):
                return await send(log, outgoing, headers)
            outbox.append(outgoing)
            raise ConnectionError

        monkeypatch.setattr(EventLog, "send", hold_back)
        await world.note("b")
        await eventually(lambda: outbox)
    monkeypatch.setattr(EventLog, "send", send)
    await drop_schemas(servers.addresses.postgres_url)
    config = world.resources.config.model_copy(update={"lease_seconds": 6})
    world.resources = replace(world.resources, config=config)

    async def publish_late():
        await world.until("echo a")
        await asyncio.sleep(0.5)
        await world.log.send(outbox[0])

    async with asyncio.TaskGroup() as group:
        group.create_task(publish_late())
        async with world.running("heir"):
            await world.until("echo b")
            [_, echo] = await logged(world.resources, Echoed)
    assert encode(echo) == outbox[0].body
