"""Lets devices in to NATS, notes what they do there, and cuts them off."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog
from nats.aio.client import Client
from pydantic import SecretStr

from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.resources import Resources
from crosspoll_gateway.devices import callout, presence, receipts, revoking
from crosspoll_gateway.devices.addresses import admits_devices
from crosspoll_gateway.devices.connections import ARRIVALS_AND_DEPARTURES
from crosspoll_gateway.devices.issuer import Issuer
from crosspoll_gateway.devices.sharing import share

logger = structlog.get_logger()

CALLOUTS_AT_ONCE = 4
RETRY_SECONDS = 5


async def attend(resources: Resources) -> None:
    """Runs until it is cancelled, unless devices are to have HTTP alone. It never raises."""
    while admits_devices(resources.config):
        try:
            await _attend(resources)
        except Problem as problem:
            logger.error("devices cannot use NATS", why=str(problem))
            return
        except Exception as error:
            logger.warning("devices cannot use NATS for now", why=describe(error))
        await asyncio.sleep(RETRY_SECONDS)


async def _attend(resources: Resources) -> None:
    config = resources.config
    issuer = Issuer(config.nats_issuer_seed.get_secret_value())
    async with (
        _connected("auth", config.nats_auth_url) as auth,
        _connected("sys", config.nats_sys_url) as system,
        _connected("svc", config.nats_url) as app,  # Its own, so that its subscriptions end here.
    ):
        movements = partial(presence.note_movement, resources, system)
        await share(system, ARRIVALS_AND_DEPARTURES, movements)
        await receipts.RECEIPTS.serve(app, partial(receipts.record, resources))
        await revoking.REVOCATIONS.serve(app, partial(revoking.enforce, resources, system))
        for _ in range(CALLOUTS_AT_ONCE):
            await share(auth, callout.REQUESTS, partial(callout.answer, resources, issuer))
        while not any(client.is_closed for client in (auth, system, app)):
            await asyncio.sleep(await _do_chores(resources, system))


async def _do_chores(resources: Resources, system: Client) -> float:
    """Returns the seconds until they are due again."""
    try:
        await receipts.keep_reports(resources)
        for queue in (receipts.RECEIPTS, revoking.REVOCATIONS):
            await queue.ensure(resources.log.nats)
        was_made = await presence.make_round(resources, system)
    except Exception as error:
        logger.info("the devices' chores are put off", why=describe(error))
        return RETRY_SECONDS
    return presence.ROUND_EVERY.total_seconds() if was_made else RETRY_SECONDS


@asynccontextmanager
async def _connected(account: str, urls: SecretStr) -> AsyncIterator[Client]:
    async def note(error: Exception) -> None:
        logger.info("nats connection trouble", account=account, error=type(error).__name__)

    client = Client()
    try:
        await client.connect(
            urls.get_secret_value().split(","),
            error_cb=note,
            max_reconnect_attempts=-1,
            reconnect_time_wait=1,
            ping_interval=10,
        )
        yield client
    finally:
        with suppress(Exception):
            await asyncio.wait_for(client.close(), 2)
