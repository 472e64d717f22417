"""While a cluster elects a leader, requests time out, and a replica that returns is behind."""

import nats.errors
import pytest
from nats.js.api import PubAck
from nats.js.client import JetStreamContext
from nats.js.manager import JetStreamManager

from crosspoll_common.host import host, listen_on
from crosspoll_gateway import wiring
from tests.support.diary.rules import Noted
from tests.support.servers import logged


@pytest.fixture
def time_out_once(monkeypatch):
    """Makes the next request whose subject holds some text go unanswered."""
    request, waiting = JetStreamManager._api_request, []

    async def unless_waited_for(manager, subject, *arguments, **more):
        if waiting and waiting[0] in subject:
            waiting.clear()
            raise nats.errors.TimeoutError
        return await request(manager, subject, *arguments, **more)

    monkeypatch.setattr(JetStreamManager, "_api_request", unless_waited_for)
    yield waiting.append
    assert not waiting, "that request was never made"


@pytest.mark.parametrize("subject", ["MSG.GET.KV_MARKS", "INFO.KV_CURSORS", "MSG.GET.EVENTS"])
async def test_a_process_that_is_starting_waits_for_a_leader(resources, time_out_once, subject):
    time_out_once(subject)
    with listen_on("127.0.0.1", 0) as listener:
        async with host(resources.config, [wiring.service], listener) as running:
            await running.ready()


async def test_reading_an_upload_waits_for_a_leader(resources, time_out_once):
    content = bytes(range(256)) * 2_000
    digest = await resources.documents.put("ana", "uploads", content)
    time_out_once("MSG.GET.OBJ_DOCUMENTS")
    assert await resources.documents.get("ana", "uploads", digest) == content


async def test_a_reader_whose_consumer_was_given_to_a_dead_node_asks_again(world, time_out_once):
    await world.note("a")
    time_out_once("CONSUMER.CREATE.EVENTS")
    assert [note.data.text for note in await logged(world.resources, Noted)] == ["a"]


@pytest.mark.parametrize("is_lost", [False, True], ids=["on its way", "lost in an election"])
async def test_a_duplicate_without_a_sequence_is_not_taken_for_stored(world, monkeypatch, is_lost):
    publish, ids = JetStreamContext.publish, []

    async def noted_but_not_stored(jetstream, *arguments, headers, **more):
        ids.append(headers["Nats-Msg-Id"])
        if len(ids) == 1 and not is_lost:
            await publish(jetstream, *arguments, headers=headers, **more)
        if len(ids) == 1 or (is_lost and ids[-1] == ids[0]):
            return PubAck(stream="EVENTS", seq=0, duplicate=True)
        return await publish(jetstream, *arguments, headers=headers, **more)

    monkeypatch.setattr("crosspoll_common.log.UNPLACED_UNTIL_LOST", 2)
    monkeypatch.setattr(JetStreamContext, "publish", noted_but_not_stored)
    sequence = await world.note("a")
    assert (await world.log.at(sequence)).event().data.text == "a"
    assert len(await logged(world.resources, Noted)) == 1


async def test_a_reader_on_a_replica_that_is_behind_repeats_nothing(world):
    # The server moves a start that is past its end back to that end, as a lagging replica does.
    await world.note("a")
    async with world.log.follow([f"ev.*.*.{Noted.name}"], after=3) as reader:
        await reader._open()
        for text in "bcd":
            await world.note(text)
        while not (records := await reader.take()):
            pass
    assert [record.event().data.text for record in records] == ["d"]
