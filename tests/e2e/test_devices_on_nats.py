"""What a device's token does and does not allow, with nothing but a NATS client."""

import asyncio
import json
from contextlib import suppress

import nats
import nats.errors
import nats.js.errors
import pytest

from crosspoll_cli.stack import saved_addresses, saved_device_access
from crosspoll_common.config import Config
from crosspoll_gateway.devices.addresses import admits_devices, nats_addresses
from tests.support.servers import eventually

each_transport = pytest.mark.parametrize("transport", ["nats_url", "websocket_url"])


@pytest.fixture
async def connect():
    """Returns a connection, whose `refusals` are the errors that the server has sent it."""
    clients = []

    async def open_one(url, **login):
        client = nats.NATS()
        client.refusals = []
        clients.append(client)

        async def note(error):
            client.refusals.append(str(error))

        await client.connect(url, allow_reconnect=False, error_cb=note, connect_timeout=30, **login)
        return client

    yield open_one
    for client in clients:
        with suppress(OSError):
            await client.close()


@pytest.fixture
def as_device(connect):
    return lambda device, transport="nats_url": connect(
        getattr(device, transport), token=device.token, inbox_prefix=device.inbox_prefix
    )


@pytest.fixture
async def jetstream(stack, connect):
    return (await connect(saved_addresses(stack.folder).nats_url)).jetstream()


async def take(client, device):
    consumer = await client.jetstream().pull_subscribe_bind(device.consumer, device.stream)
    [message] = await consumer.fetch(1, timeout=60)
    await message.ack_sync(30)
    return json.loads(message.data)["cardId"]


@each_transport
async def test_it_reads_its_own_deliveries_and_nothing_else(me, new_person, as_device, transport):
    stranger = new_person()
    own, sibling = me.client.add_device("desk"), me.client.add_device("hall")
    others = (sibling, stranger.client.add_device("desk"))
    client = await as_device(own, transport)
    reads = [">", "ev.>", "deliver.>", own.subject, "_INBOX.>", "$SYS.>"]
    reads += [f"{other.inbox_prefix}.>" for other in others]
    writes = [
        f"ev.0.{me.name}.card_seen",
        f"deliver.{me.name}.acc",
        "$JS.API.STREAM.MSG.GET.EVENTS",
        "$JS.API.STREAM.MSG.GET.DELIVERY",
        "$JS.API.CONSUMER.CREATE.DELIVERY",
        *(f"$JS.API.CONSUMER.MSG.NEXT.DELIVERY.{other.consumer}" for other in others),
        *(f"$JS.ACK.DELIVERY.{other.consumer}.1.1.1.1.0" for other in others),
    ]
    for subject in reads:
        await client.subscribe(subject)
    for subject in writes:
        await client.publish(subject, b"{}", reply=client.new_inbox())
    await eventually(lambda: len(client.refusals) == len(reads + writes))
    assert all("permissions violation" in refusal for refusal in client.refusals)

    stranger.client.send_test_card()
    await eventually(stranger.client.cards)
    card_id = me.client.send_test_card()
    assert await take(client, own) == card_id
    await eventually(lambda: me.client.card(card_id).received_at)


async def test_it_cannot_have_the_server_reply_into_a_stream(me, as_device, jetstream):
    device = me.client.add_device("desk")
    client = await as_device(device)
    targets = {"EVENTS": f"ev.0.{me.name}.steered", "DELIVERY": f"deliver.{me.name}.steered"}
    pull = f"$JS.API.CONSUMER.MSG.NEXT.DELIVERY.{device.consumer}"
    for subject in targets.values():
        await client.publish(pull, b'{"batch": 1, "no_wait": true}', reply=subject)
    await client.request(pull, b'{"batch": 1, "no_wait": true}', timeout=30)  # Answered in order.
    for stream, subject in targets.items():
        with pytest.raises(nats.js.errors.NotFoundError):
            await jetstream.get_last_msg(stream, subject)


async def test_only_a_devices_token_opens_the_websocket(stack, me, connect):
    saved = json.loads((stack.folder / "stack.json").read_text())["passwords"]
    logins = [{"user": user, "password": saved[f"nats_{user}"]} for user in ("svc", "sys", "auth")]
    logins += [{}, {"token": "cp_unknown"}, {"token": me.token}]
    url = saved_device_access(stack.folder).websocket_url
    for refusal in await asyncio.gather(
        *(connect(url, **login) for login in logins), return_exceptions=True
    ):
        assert "Authorization Violation" in str(refusal)


@pytest.mark.parametrize("how", ["revoked", "replaced", "disabled", "erased"])
async def test_an_open_connection_is_cut_and_its_consumer_goes(
    me, new_person, as_device, jetstream, how
):
    operator = new_person().client
    device, bystander = me.client.add_device("desk"), operator.add_device("desk")
    client, untouched = await as_device(device), await as_device(bystander)
    end = {
        "revoked": lambda: me.client.revoke_device("desk"),
        "replaced": lambda: me.client.add_device("desk"),
        "disabled": lambda: operator.disable_user(me.name),
        "erased": lambda: operator.erase(me.name, confirm=me.name),
    }
    await asyncio.to_thread(end[how])

    async def consumer_is_gone():
        return device.consumer not in [c.name for c in await jetstream.consumers_info("DELIVERY")]

    await eventually(lambda: client.is_closed)
    await eventually(consumer_is_gone)
    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await as_device(device)
    assert untouched.is_connected


async def test_a_consumer_that_was_lost_is_made_again_with_what_it_missed(me, as_device, jetstream):
    device = me.client.add_device("desk")
    await jetstream.delete_consumer(device.stream, device.consumer)
    card_id = me.client.send_test_card()
    await eventually(me.client.cards)
    assert await take(await as_device(device), device) == card_id


@pytest.mark.parametrize(
    ("public_url", "gateway_url", "given"),
    [
        ("", "http://127.0.0.1:8640", ("nats://127.0.0.1:1", "ws://127.0.0.1:2")),
        ("", "http://192.0.2.1:8640", (None, None)),
        ("https://a.invalid/", "https://a.invalid", (None, "wss://a.invalid/nats")),
    ],
)
def test_a_device_is_given_only_addresses_that_it_can_reach(public_url, gateway_url, given):
    config = Config(
        public_url=public_url,
        device_nats_url="nats://127.0.0.1:1",
        device_websocket_url="ws://127.0.0.1:2",
    )
    assert nats_addresses(config, gateway_url) == given


def test_without_the_callouts_secrets_devices_have_http_alone():
    assert not admits_devices(Config(nats_auth_url="nats://a.invalid"))
