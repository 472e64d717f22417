import asyncio
from datetime import timedelta

import pytest

from crosspoll_common import clock, erasing
from crosspoll_common.database import migrate
from crosspoll_common.log import publish
from crosspoll_common.records import Outgoing
from crosspoll_common.tombstones import Erased
from crosspoll_events.accounts import UserAdded, UserDisabled, UserEnabled, UserErased
from crosspoll_events.envelope import new_input
from crosspoll_events.runtime import HistoryExpired, StateSaved
from tests.integration.runtime.traces import in_files, in_postgres
from tests.support.diary.rules import BUGS, DiaryWoke, ErrandRun, Noted
from tests.support.servers import drop_schemas, eventually, logged, tell


@pytest.fixture
def secret(request):
    """The servers' files outlast a test, so each has its own."""
    return f"secret-{request.node.name[-30:]}"


async def taken_in(world, sequence):
    query = "SELECT min(checkpoint) >= $1 FROM diary.progress_v1"
    await eventually(lambda: world.postgres.fetchval(query, sequence))


async def erase(world):
    await taken_in(world, await tell(world.resources, "ana", UserErased()))
    await erasing.remove(world.resources, "ana", ["diary"])


async def slip_in(world, text):
    """As a writer would that has not heard of the tombstone yet."""
    late = Outgoing.of(new_input(Noted(text=text), user="ana", time=clock.now(), source="test"))
    return await publish(world.log.jetstream, late.subject, late.body, late.id)


async def assert_gone(world, secret):
    assert not await erasing.has_events(world.log, "ana")
    assert await in_postgres(world.postgres, secret) == []
    assert (await world.verify())["equal"]


async def test_erasure_leaves_nothing_in_the_log_its_files_or_the_tables(world, secret, servers):
    async with world.running():
        await world.note(secret)
        await world.note("kept", "ben")
        await tell(world.resources, "ana", HistoryExpired())
        await eventually(lambda: logged(world.resources, StateSaved))
        await world.resources.documents.put("ana", "uploads", secret.encode())
        assert await in_postgres(world.postgres, secret)
        assert in_files(servers.folder / "nats", secret)

        await erase(world)
        await assert_gone(world, secret)
        assert in_files(servers.folder / "nats", secret) == []
        await world.rebuild()
        await world.note("more", "ben")
        assert await world.until_echoed("more", "ben") == ["kept", "more"]
        await assert_gone(world, secret)


async def test_an_upload_that_was_repeated_or_deleted_earlier_is_not_left_on_disk(
    resources, secret, servers
):
    for _ in range(2):
        digest = await resources.documents.put("ana", "uploads", secret.encode())
    kept = await resources.documents.put("ben", "uploads", b"kept")
    await resources.documents.delete("ana", "uploads", digest)
    assert in_files(servers.folder / "nats", secret) == []
    assert await resources.documents.get("ben", "uploads", kept) == b"kept"


async def test_a_job_and_a_timer_in_flight_bring_nothing_back(world, secret):
    cancelled = asyncio.Event()

    async def errand(user, job):
        try:
            await asyncio.Future()
        finally:
            cancelled.set()

    world.errand = errand
    async with world.running():
        await world.note(secret, errand=True, alarm=clock.now() + timedelta(hours=1))
        await eventually(lambda: world.errands_started)
        await erase(world)
        assert cancelled.is_set()
        row = await world.postgres.fetchrow("SELECT due_at, has_jobs FROM diary.states")
        assert tuple(row) == (None, False)
        await assert_gone(world, secret)


async def test_writers_refuse_and_services_ignore_what_slips_past(world, secret):
    async with world.running():
        await erase(world)
        await world.log.tombstones.catch_up()
        with pytest.raises(Erased):
            await world.note(secret)
        await taken_in(world, await slip_in(world, secret))
        assert await in_postgres(world.postgres, secret) == []
        assert await world.echoes() == []
        assert (await world.verify())["equal"]


async def test_a_parked_user_is_erased_with_their_backlog(world, secret):
    BUGS.add("bad")
    async with world.running():
        for text in (secret, "bad", f"{secret} waits"):
            await world.note(text)
        await world.parked()
        await erase(world)
        assert await world.postgres.fetch("SELECT * FROM diary.parked_v1") == []
        await assert_gone(world, secret)


async def test_a_service_that_was_down_does_not_publish_its_outbox_again(world, secret):
    async with world.running():
        await world.note(secret)
        await world.until_echoed(secret)
    assert "diary.outbox" in await in_postgres(world.postgres, secret)
    sequence = await tell(world.resources, "ana", UserErased())
    await erasing.remove(world.resources, "ana", ["diary"])
    tombstone = await world.log.at(sequence)
    assert await erasing.services_behind(world.resources, tombstone, ["diary"]) == ("diary",)
    async with world.running():
        assert await erasing.services_behind(world.resources, tombstone, ["diary"]) == ()
        await assert_gone(world, secret)


async def test_a_rebuild_from_a_half_deleted_log_keeps_nothing(world, secret, servers):
    async with world.running():
        first = await world.note(secret, echoes=3)
        await world.note("kept", "ben")
        await world.until_echoed("kept", "ben")
        await eventually(lambda: logged_count(world, 3))
    await tell(world.resources, "ana", UserErased())
    await world.log.erase(first)
    await drop_schemas(servers.addresses.postgres_url)
    async with world.running():
        assert await in_postgres(world.postgres, secret) == []
        assert await world.lines("ben") == ["kept", "echo kept"]
        await erasing.remove(world.resources, "ana", ["diary"])
        await assert_gone(world, secret)


async def logged_count(world, count):
    return len(await world.echoes()) == count


async def test_the_tables_of_an_interrupted_rebuild_go_too(world):
    async with world.running(), world.postgres.acquire() as connection:
        await migrate(connection, "diary_next", "tests.support.diary")
        await erase(world)
        assert await connection.fetchval("SELECT to_regnamespace('diary_next')") is None


async def test_a_name_that_is_added_again_starts_from_nothing(world, secret):
    async with world.running():
        await world.note(secret)
        await erase(world)
        await world.log.tombstones.catch_up()
        await tell(world.resources, "ana", UserAdded())
        await world.note("afresh")
        await erasing.remove(world.resources, "ana", ["diary"])
        assert await world.until("echo afresh") == ["afresh", "echo afresh"]
        assert await world.until_echoed("afresh") == ["afresh"]
        assert (await world.verify())["equal"]


async def test_a_disabled_user_has_no_timer_or_job_and_wakes_as_from_a_sleep(world):
    async with world.running():
        await tell(world.resources, "ana", UserDisabled())
        for user in ("ana", "ben"):
            await world.note(user, user, errand=True, alarm=clock.now())
        await tell(world.resources, "ana", HistoryExpired())
        await world.until("ran ben", "ben")
        await eventually(lambda: logged(world.resources, DiaryWoke, user="ben"))
        await eventually(lambda: logged(world.resources, StateSaved, user="ana"))
        assert await logged(world.resources, DiaryWoke, ErrandRun, user="ana") == []
        assert world.errands_started == ["ben"]
        assert (await world.verify())["equal"]

        await tell(world.resources, "ana", UserEnabled())
        await world.until("ran ana")
        [woke] = await eventually(lambda: logged(world.resources, DiaryWoke, user="ana"))
        assert woke.data.overslept
