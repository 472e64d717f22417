import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest

from crosspoll_common import clock, operations
from crosspoll_common.batch import BadEvent
from crosspoll_common.database import migrate
from crosspoll_events.envelope import Retention
from crosspoll_events.runtime import HistoryExpired
from tests.support.diary.rules import RULES
from tests.support.servers import tell


@pytest.mark.parametrize(
    ("damage", "table"),
    [
        ("UPDATE diary.notes SET echoed = false", "notes"),
        ("DELETE FROM diary.notes", "notes"),
        ("INSERT INTO diary.notes VALUES ('ben', 'x', now(), 'forged')", "notes"),
        ("UPDATE diary.states SET state = '{}'", "states"),
    ],
)
async def test_verify_finds_damage_and_a_rebuild_mends_it_without_effects(world, damage, table):
    async with world.running():
        await world.note("a", errand=True)
        await world.until("ran a")
        await world.postgres.execute(damage)
        report = await world.verify()
        assert not report["equal"]
        assert [each["table"] for each in report["tables"] if each["differing"]] == [table]

        end = await world.log.last_sequence()
        await world.rebuild()
        assert await world.log.last_sequence() == end
        await world.note("b")
        assert await world.until("echo b") == ["a", "echo a", "ran a", "b", "echo b"]
        assert (await world.verify())["equal"]
    assert world.errands_started == ["a"]


async def test_verify_accepts_a_state_stored_before_a_field_was_added(world):
    async with world.running():
        await world.note("a")
        await world.until("echo a")
        await world.postgres.execute("UPDATE diary.states SET state = state::jsonb - 'alarms'")
        assert (await world.verify())["equal"]


async def test_verify_and_rebuild_hold_while_events_keep_coming(world):
    texts = [str(n) for n in range(300)]

    async def write():
        for text in texts:
            await world.note(text, echoes=2)

    async with world.running():
        writing = asyncio.create_task(write())
        while not writing.done():
            assert (await world.verify())["equal"]
            await world.rebuild()
        await world.note("last")
        assert await world.until_echoed("last") == [*(t for t in texts for _ in range(2)), "last"]
        assert (await world.verify())["equal"]


async def test_a_state_larger_than_any_event_is_saved_and_restored_whole(world):
    texts = [letter * 3_000_000 for letter in "abc"]
    async with world.running():
        notes = [await world.note(text, echoes=0) for text in texts]
        tomorrow = {Retention.CONTEXT: clock.now() + timedelta(days=1)}
        await tell(world.resources, "ana", HistoryExpired(before=tomorrow))
        await world.note("after")
        await world.until_echoed("after")
        for sequence in notes:
            await world.log.erase(sequence)
        await world.rebuild()
        assert await world.until("echo after") == [*texts, "after", "echo after"]


async def test_a_rebuild_reaches_what_was_live_although_the_mark_trails(world):
    async with world.running():
        await world.note("a")
        await world.note("no decision on this", echoes=0)
        await world.until_echoed("a")
        await world.note("nor on this", echoes=0)
        live = await world.until("nor on this")
    await world.log.clear_marks("diary")
    await world.rebuild()
    assert await world.lines() == live


async def test_the_old_tables_serve_until_the_rebuild_is_whole(world):
    async with world.running():
        await world.note("a")
        await world.until_echoed("a")
        during = [await world.lines() async for _ in operations.rebuild(RULES, world.resources)]
    assert len(during) > 1
    assert all(lines == ["a", "echo a"] for lines in during)


async def test_a_rebuild_stops_at_a_bad_event_and_leaves_what_is_live(world):
    async with world.running():
        await world.note("a")
        await world.until_echoed("a")
        broken = replace(RULES, evolve=lambda state, event: 1 / 0)
        with pytest.raises(BadEvent, match="event 1: ZeroDivisionError"):
            async for _ in operations.rebuild(broken, world.resources):
                pass
        assert await world.lines() == ["a", "echo a"]


async def test_replicas_may_migrate_at_once_and_beside_a_newer_release(world):
    async def start():
        async with world.postgres.acquire() as connection:
            await migrate(connection, "diary", "tests.support.diary")

    await asyncio.gather(*(start() for _ in range(4)))
    await world.postgres.execute("INSERT INTO diary.migrations VALUES ('a/9999_newer.sql')")
    await start()
    assert await world.postgres.fetchval("SELECT count(*) FROM diary.partitions") == 16
