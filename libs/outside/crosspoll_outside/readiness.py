"""Lets the gateway, which holds no keys, learn which services the operator has set up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_events.settings import OutsideService
from crosspoll_outside.settings import NEEDED, OutsideSettings

_SUBJECT = "crosspoll.lookups.outside.{}"
_PATIENCE_SECONDS = 5


@asynccontextmanager
async def announced(client: Client, settings: OutsideSettings) -> AsyncIterator[None]:
    """Meanwhile, answers for each service that this process has the settings for."""

    async def answer(request: Msg) -> None:
        await request.respond(b"")

    subscriptions = [
        await client.subscribe(_SUBJECT.format(service), queue="crosspoll", cb=answer)
        for service in NEEDED
        if not settings.missing(service)
    ]
    try:
        yield
    finally:
        with suppress(nats.errors.Error):
            for subscription in subscriptions:
                await subscription.unsubscribe()


async def lacking(client: Client, service: OutsideService) -> str | None:
    """The variable that the service needs, if no running process has it."""
    if service in NEEDED:
        try:
            await client.request(_SUBJECT.format(service), b"", _PATIENCE_SECONDS)
        except nats.errors.NoRespondersError:
            return NEEDED[service]
    return None
