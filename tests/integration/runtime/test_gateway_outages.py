"""What the gateway says while the servers and projections behind it are coming back."""

import json

import asyncpg
import httpx
import pytest

from crosspoll_cli.process import serving, url_of
from crosspoll_common.host import listen_on
from crosspoll_common.log import EventLog
from crosspoll_events.cards import CardReceived, DeliveryPublished
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.predictions import PredictionProposed
from crosspoll_events.subjects import partition_of
from crosspoll_gateway import accounts
from crosspoll_gateway.tokens import issue_token
from tests.support.servers import config_for, eventually, logged

PROPOSAL = {"key": "walk", "text": "Go for a walk."}


@pytest.fixture
async def api(resources, servers):
    config = config_for(servers.addresses, owner_token="token", lease_seconds=60)
    with listen_on("127.0.0.1", 0) as listener:
        async with (
            serving(config, ["collector", "predictor", "safety", "router", "gateway"], listener),
            httpx.AsyncClient(
                base_url=f"{url_of(listener)}/v1",
                headers={"Authorization": "Bearer token"},
                timeout=60,
                trust_env=False,
            ) as client,
        ):
            yield client


@pytest.fixture
async def card(api, resources):
    await api.patch("/settings", json={"values": {"delivery.quiet_hours.enabled": False}})
    card = (await api.post("/predictions", json=PROPOSAL)).json()["id"]

    async def is_delivered():
        return (await api.get("/cards")).json()

    await eventually(is_delivered)
    assert await logged(resources, DeliveryPublished)
    return card


async def forget(resources, service, table, user):
    """Leave the user's partition as it is before its rebuild has committed."""
    await resources.postgres.execute(
        f"""
        DELETE FROM {service}.{table} WHERE user_id = '{user}';
        UPDATE {service}.partitions SET checkpoint = 0, checksum = NULL
        WHERE number = {partition_of(user)}
        """
    )


async def test_a_card_that_is_not_back_yet_is_not_called_unknown(api, resources, card):
    await forget(resources, "router", "cards", "owner")
    assert (await api.post(f"/cards/{card}/answer", json={"answer": "accept"})).status_code == 503
    assert (await api.get("/cards")).status_code == 503


async def test_a_key_that_is_not_back_yet_is_not_proposed_again(api, resources, card):
    await forget(resources, "predictor", "predictions", "owner")
    assert (await api.post("/predictions", json=PROPOSAL)).status_code == 503
    assert len(await logged(resources, PredictionProposed)) == 1


async def test_a_source_that_is_not_back_yet_is_not_called_unknown(api, resources):
    added = (await api.post("/push-sources", json={"name": "phone"})).json()["source"]
    await api.post("/observations", json={"type": "activity", "action": "write"})
    await eventually(lambda: logged(resources, FrameBuilt))
    await forget(resources, "collector", "states", "owner")
    assert (await api.delete(f"/sources/{added['id']}")).status_code == 503


async def test_a_token_is_not_called_unknown_while_any_partition_is_behind(api, resources):
    tokens = {}
    for user in ("ana", "ben"):
        await accounts.add_user(resources, user, operator=False)
        tokens[user] = await issue_token(resources, user)
    assert partition_of("ana") != partition_of("ben")
    assert (await api.get("/me", headers={"Authorization": "Bearer other"})).status_code == 401
    await forget(resources, "gateway", "tokens", "ana")
    signed = {"Authorization": f"Bearer {tokens['ana']}"}
    assert (await api.get("/me", headers=signed)).status_code == 503


async def test_a_connection_that_postgres_has_just_ended_is_an_outage(api, monkeypatch):
    async def fail(*_):
        raise asyncpg.InternalClientError("cannot switch to state 11")

    monkeypatch.setattr(asyncpg.Pool, "fetch", fail)
    assert (await api.get("/mutes")).status_code == 503


async def test_a_receipt_that_failed_is_logged_when_it_is_repeated(
    api, resources, card, monkeypatch
):
    async def fail(log, event):
        raise ConnectionError

    receipt = {"device": "phone", "sequence": 1}
    with monkeypatch.context() as outage:
        outage.setattr(EventLog, "append", fail)
        assert (await api.post("/receipts", json=receipt)).status_code == 503
    assert (await api.post("/receipts", json=receipt)).status_code == 204
    assert len(await logged(resources, CardReceived)) == 1


async def test_a_card_whose_receipt_was_lost_is_still_withdrawn_from_the_device(
    api, resources, card
):
    async def catch_up(device):
        async with api.stream("GET", "/deliveries", params={"device": device}) as response:
            line = await anext(response.aiter_lines())
            return line and json.loads(line)["kind"]

    async def is_withdrawn():
        return len(await logged(resources, DeliveryPublished)) == 2

    assert await catch_up("phone") == "card"
    await api.post(f"/cards/{card}/answer", json={"answer": "accept"})
    await eventually(is_withdrawn)
    assert await catch_up("phone") == "withdraw"
    assert not await catch_up("tablet")
