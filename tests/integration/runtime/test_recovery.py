import asyncio
from datetime import timedelta

import asyncpg
import pytest

from crosspoll_common import clock
from crosspoll_common.checkpoints import read_checkpoints
from crosspoll_common.leases import Lease, LeaseLost
from crosspoll_common.log import EventLog
from crosspoll_common.records import Outgoing
from crosspoll_common.resources import connect
from crosspoll_events.envelope import new_input
from tests.support.diary.rules import Echoed, Noted
from tests.support.servers import drop_schemas, eventually, logged


@pytest.fixture
def publishes(world, monkeypatch):
    """Lets only so many decisions into the log, as if the process then died."""

    class Budget:
        left = 0
        refused = False

    send = EventLog.send

    async def limited(log, outgoing, headers=None):
        if outgoing.subject.endswith(Echoed.name):
            if Budget.left <= 0:
                Budget.refused = True
                raise ConnectionError
            Budget.left -= 1
            # The server's own de-duplication is short-lived, so nothing may depend on it.
            outgoing = outgoing._replace(id=f"{outgoing.id}-{clock.now()}")
        return await send(log, outgoing, headers)

    monkeypatch.setattr(EventLog, "send", limited)
    return Budget


@pytest.mark.parametrize("published", [0, 1, 2, 3])
@pytest.mark.parametrize("database", ["kept", "lost"])
async def test_a_crash_part_way_through_publishing_repeats_and_loses_nothing(
    world, servers, publishes, published, database
):
    publishes.left = published
    async with world.running():
        await world.note("a", echoes=3)
        await world.note("b")
        await eventually(lambda: publishes.refused)
    if database == "lost":
        await drop_schemas(servers.addresses.postgres_url)
    publishes.left = 100
    async with world.running():
        assert await world.until_echoed("b") == ["a", "a", "a", "b"]
        assert await world.lines() == ["a", *["echo a"] * 3, "b", "echo b"]
        assert (await world.verify())["equal"]
    assert (
        len({echo.time for echo in await logged(world.resources, Echoed) if echo.data.text == "a"})
        == 1
    )


async def test_a_dropped_database_comes_back_and_nothing_is_done_again(world, servers):
    async with world.running():
        await world.note("a", errand=True)
        before = await world.until("ran a")
        admin = await asyncpg.connect(servers.addresses.postgres_url, database="postgres")
        await admin.execute("DROP DATABASE crosspoll WITH (FORCE)")
        await admin.close()
        await world.note("b")
        assert await world.until("echo b") == [*before, "b", "echo b"]
        assert await world.until_echoed("b") == ["a", "b"]
    assert world.errands_started == ["a"]


async def test_what_is_behind_the_mark_is_not_decided_again_once_its_outputs_expire(world, servers):
    async with world.running():
        await world.note("a")
        await world.until_echoed("a")
    await world.log.jetstream.delete_msg("EVENTS", 2)
    await drop_schemas(servers.addresses.postgres_url)
    async with world.running():
        await world.note("b")
        assert await world.until_echoed("b") == ["b"]


@pytest.mark.parametrize("server", ["postgres", "nats"])
async def test_an_outage_is_waited_out_and_nothing_is_parked(world, servers, server):
    async with world.running():
        await world.note("before")
        await world.until_echoed("before")
        await asyncio.to_thread(servers.kill, server)
        writing = asyncio.create_task(world.note("during"))
        await asyncio.sleep(0.5)
        await asyncio.to_thread(servers.start, server)
        await writing
        assert await world.until_echoed("during") == ["before", "during"]
        assert not await world.postgres.fetch("SELECT * FROM diary.parked_v1")


async def test_replicas_share_the_partitions_and_take_over_from_one_that_leaves(world):
    async def owners():
        rows = await world.postgres.fetch(
            "SELECT owner, count(*) FROM diary.progress_v1 GROUP BY 1"
        )
        return dict(map(tuple, rows))

    async def held(expected):
        return await owners() == expected

    users = [f"user{n}" for n in range(8)]
    async with world.running("one"):
        async with world.running("two"):
            await eventually(lambda: held({"one": 8, "two": 8}))
            for user in users:
                await world.note("shared", user)
        for user in users:
            await world.note("alone", user)
        for user in users:
            assert await world.until_echoed("alone", user) == ["shared", "alone"]
        assert await owners() == {"one": 16}
        assert (await world.verify())["equal"]


async def test_a_former_owner_can_neither_commit_nor_publish(world):
    async with world.running():
        pass
    frozen = Lease(world.postgres, "diary", "frozen", timedelta(milliseconds=50))
    await frozen.claim()

    async def commit(connection, text):
        last = await world.log.at(await world.note(text))
        write = "INSERT INTO diary.notes VALUES ('ana', $1, now(), $1)", text
        await frozen.advance(connection, world.log, last, [write])

    async with world.postgres.acquire() as connection:
        await frozen.fence(connection)
        await commit(connection, "in time")
        await asyncio.sleep(0.1)
        await Lease(world.postgres, "diary", "heir", timedelta(minutes=1)).claim()
        with pytest.raises(LeaseLost):
            await frozen.fence(connection)
        with pytest.raises(LeaseLost):
            await commit(connection, "too late")
        assert await connection.fetchval("SELECT array_agg(text) FROM diary.notes") == ["in time"]
        assert set((await read_checkpoints(connection, "diary")).values()) == {1}
    with pytest.raises(LeaseLost):
        frozen.check()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("checkpoint = 1000", "past the end of the log"),
        ("checksum = 1", "another event"),
        ("log_identity = 'other'", "another log"),
    ],
)
async def test_a_checkpoint_that_does_not_match_the_log_stops_the_service(world, damage, message):
    async with world.running():
        await world.note("a")
        await world.until_echoed("a")
    await world.postgres.execute(f"UPDATE diary.partitions SET {damage}")
    await world.note("b")
    async with world.running() as runner:
        assert message in runner.trouble
        assert await world.lines() == ["a", "echo a"]
        await world.rebuild()
        assert await world.until_echoed("b") == ["a", "b"]


async def test_a_log_that_was_replaced_is_noticed(world):
    async with world.running():
        await world.note("a")
        await world.until_echoed("a")
    for stream in ("EVENTS", "KV_MARKS"):
        await world.log.jetstream.delete_stream(stream)
    async with connect(world.resources.config) as world.resources:
        for text in "xyz":
            note = new_input(Noted(text=text), user="ana", time=clock.now(), source="test")
            await world.resources.log.send(Outgoing.of(note))
        async with world.running() as runner:
            assert "another log" in runner.trouble


async def test_a_commit_and_a_renewal_take_their_locks_in_one_order(world):
    async with world.running():
        pass
    # With so many replicas, a share is small enough for Postgres to find it by the index.
    await world.postgres.execute(
        "INSERT INTO diary.members SELECT n, 'infinity' FROM generate_series(1, 5) AS n"
    )
    lease = Lease(world.postgres, "diary", "one", timedelta(minutes=1))
    await lease.claim()
    last = await world.log.at(await world.note("a"))
    rewrite_the_first = "UPDATE diary.partitions SET owner = owner WHERE number = 5;"
    await world.postgres.execute(rewrite_the_first * 20)
    as_stored = "SELECT array_agg(number ORDER BY ctid) FROM diary.partitions WHERE owner = 'one'"
    assert await world.postgres.fetchval(as_stored) == [11, 5]
    waiting = "SELECT count(*) = 2 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"

    async with asyncio.TaskGroup() as group, world.postgres.acquire() as gate, gate.transaction():
        await gate.execute("SELECT FROM diary.partitions FOR UPDATE")
        group.create_task(lease.advance(world.postgres, world.log, last))
        renewal = group.create_task(lease.renew())
        await eventually(lambda: world.postgres.fetchval(waiting))

    assert renewal.result()
