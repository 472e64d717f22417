"""The carrier, and the executor that calls the same channels."""

import asyncio
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_router.executors.executor import Occasion, OutcomeUnknown
from crosspoll_router.executors.webhook import WEBHOOK
from tests.support.carriers import HOSTILE, USER, Receiver
from tests.support.manual import samples
from tests.support.outside import Reply


@pytest.fixture
async def secret(courier, receiver):
    [note] = (await courier.pair("webhook", **receiver.options)).notes
    return note.split()[-1]


@pytest.fixture
def verify():
    """The manual's."""
    names = {}
    exec(samples("channels.md")[0], names)
    return names["is_genuine"]


async def call(courier, **arguments):
    channels = {courier.channel.channel: courier.channel}
    occasion = Occasion(
        USER, "card-1", clock.now(), ZoneInfo("UTC"), channels, courier.resources, courier.web
    )
    return await WEBHOOK.run(WEBHOOK.arguments.model_validate(arguments), occasion)


async def test_a_card_arrives_as_it_is_and_verifies(courier, receiver, secret, verify):
    await courier.push(title=HOSTILE)
    [request] = receiver.requests
    assert (request.json["type"], request.json["data"]["title"]) == ("card.delivered", HOSTILE)
    assert verify(secret, request.headers, request.body)
    assert not verify(secret, request.headers, request.body + b" ")


async def test_a_retry_keeps_its_id_and_news_gets_another(courier, receiver, secret):
    await courier.push()
    await courier.push()
    await courier.push(kind="withdraw", revision=2)
    first, retry, news = (request.headers["webhook-id"] for request in receiver.requests)
    assert first == retry != news
    assert receiver.requests[-1].json["type"] == "card.withdrawn"


async def test_410_ends_the_channel(courier, receiver, secret):
    receiver.scripted = [Reply(status=410)]
    assert (await courier.push()).outcome == "gone"


async def test_an_action_calls_a_paired_webhook_by_name(courier, receiver, secret, verify):
    await call(courier, channel="webhook", data={"lights": "on"})
    [request] = receiver.requests
    assert request.json["data"] == {"cardId": "card-1", "arguments": {"lights": "on"}}
    assert verify(secret, request.headers, request.body)


@pytest.mark.parametrize(
    "arguments",
    [{"url": "http://127.0.0.1"}, {"channel": "http://127.0.0.1"}, {"data": {"x": "x" * 5_000}}],
)
def test_an_action_gives_no_address_and_no_endless_data(arguments):
    with pytest.raises(ValidationError):
        WEBHOOK.arguments.model_validate(arguments)


async def test_an_action_calls_no_other_kind_of_channel(courier):
    await courier.pair("ntfy")
    with pytest.raises(Problem, match="no webhook named phone"):
        await call(courier, channel="phone")


@pytest.mark.parametrize(("status", "is_unknown"), [(403, False), (303, True), (500, True)])
async def test_only_a_refusal_surely_did_nothing(courier, receiver, secret, status, is_unknown):
    receiver.scripted = [Reply(status=status)]
    with pytest.raises(Problem) as raised:
        await call(courier)
    assert isinstance(raised.value, OutcomeUnknown) == is_unknown


async def test_a_call_that_never_connected_surely_did_nothing(courier):
    with Receiver() as stopped:
        await courier.pair("webhook", **stopped.options)
    with pytest.raises(Problem) as raised:
        await call(courier)
    assert not isinstance(raised.value, OutcomeUnknown)


async def test_a_call_that_was_hung_up_on_may_have_happened(courier):
    async def hang_up(reader, writer):
        await reader.readline()
        writer.close()

    async with await asyncio.start_server(hang_up, "127.0.0.1") as rude:
        await courier.pair("webhook", url=f"http://127.0.0.1:{rude.sockets[0].getsockname()[1]}")
        with pytest.raises(OutcomeUnknown):
            await call(courier)
