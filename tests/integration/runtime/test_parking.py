import pytest

from crosspoll_events.runtime import EventParked, ParkedEventRetried, ParkedEventSkipped
from crosspoll_events.subjects import event_subject
from tests.support.diary.rules import BUGS
from tests.support.servers import drop_schemas, eventually, logged, tell


async def a_bug(world):
    BUGS.add("private words")
    return await world.note("private words")


async def garbage(world):
    return (await world.log.jetstream.publish(event_subject("ana", "noted"), b"private words")).seq


async def a_row_that_postgres_refuses(world):
    return await world.note("private words\0")


@pytest.mark.parametrize("bad", [a_bug, garbage, a_row_that_postgres_refuses])
async def test_a_bad_event_parks_its_user_alone_until_it_is_skipped(world, bad):
    await world.note("before")
    sequence = await bad(world)
    await world.note("after")
    await world.note("other", "ben")
    async with world.running():
        await world.until_echoed("other", "ben")
        parked = await world.parked()
        assert (parked["user_id"], parked["sequence"]) == ("ana", sequence)
        assert "private" not in parked["error"]
        assert await world.lines() == ["before", "echo before"]
        assert (await world.verify())["equal"]

        await tell(world.resources, "ana", ParkedEventSkipped(service="diary", sequence=sequence))
        assert await world.until_echoed("after") == ["before", "after"]
        assert (await world.verify())["equal"]


async def test_a_retry_after_the_fix_handles_the_whole_backlog_in_order(world, servers):
    BUGS.update({"b", "d"})
    sequences = {text: await world.note(text) for text in "abcde"}

    async def retry(text):
        await tell(
            world.resources, "ana", ParkedEventRetried(service="diary", sequence=sequences[text])
        )

    async def parkings(count):
        events = await logged(world.resources, EventParked)
        return len(events) == count and [event.data.sequence for event in events]

    async with world.running():
        await world.parked()
        await retry("b")
        await eventually(lambda: parkings(2))
        BUGS.remove("b")
        await retry("b")
        assert await eventually(lambda: parkings(3)) == [sequences[text] for text in "bbd"]
        assert (await world.verify())["equal"]

    await drop_schemas(servers.addresses.postgres_url)
    BUGS.clear()
    async with world.running():
        assert (await world.parked())["sequence"] == sequences["d"]
        await retry("d")
        assert await world.until_echoed("e") == list("abcde")
        assert await world.lines() == [line for text in "abcde" for line in (text, f"echo {text}")]
        assert (await world.verify())["equal"]


async def test_a_skip_for_another_service_or_event_releases_nothing(world):
    sequence = await a_bug(world)
    async with world.running():
        await world.parked()
        await tell(world.resources, "ana", ParkedEventSkipped(service="router", sequence=sequence))
        await tell(world.resources, "ana", ParkedEventSkipped(service="diary", sequence=99))
        await world.note("other", "ben")
        await world.until_echoed("other", "ben")
        assert (await world.parked())["sequence"] == sequence


async def test_a_decision_too_large_for_the_log_is_parked(world, monkeypatch):
    await world.note("x" * 2_000)
    monkeypatch.setattr(type(world.log), "max_event_bytes", 1_000)
    async with world.running():
        assert "EventTooLarge" in (await world.parked())["error"]
