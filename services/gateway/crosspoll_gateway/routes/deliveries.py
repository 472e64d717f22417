"""A device's view of the delivery stream, over HTTP."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import uuid4

import nats.errors
from fastapi import APIRouter, Request
from nats.js.kv import KeyValue

from crosspoll_client.catching_up import Numbered
from crosspoll_client.fields import Name
from crosspoll_client.models import Arrival, Receipt
from crosspoll_common import clock
from crosspoll_events.cards import CardReceived
from crosspoll_events.sources import DeviceSighted
from crosspoll_gateway.access import Caller, OnDevice, is_still_valid
from crosspoll_gateway.catching_up import Handed, cursor_key, read_cursor
from crosspoll_gateway.devices.presence import ACTIVE_FOR
from crosspoll_gateway.http import JsonLines, take_unless_closing
from crosspoll_gateway.inbox import submit

routes = APIRouter(tags=["deliveries"])

RENEW_WITH = timedelta(minutes=1)


class Presence:
    """A connection on a channel makes its device active. After a crash, that runs out."""

    def __init__(self, caller: Caller, channel: str | None) -> None:
        self._caller, self._channel, self._id = caller, channel, uuid4().hex
        self._until: datetime | None = None

    async def keep(self) -> None:
        if self._until is None or self._until - clock.now() < RENEW_WITH:
            await self._log(clock.now() + ACTIVE_FOR)

    async def end(self) -> None:
        with suppress(OSError, nats.errors.Error):
            await self._log(clock.now())

    async def _log(self, until: datetime) -> None:
        self._until = until
        if self._channel:
            sighted = DeviceSighted(channel=self._channel, connection_id=self._id, until=until)
            await submit(self._caller.resources, self._caller.user, sighted)


@routes.get("/deliveries", response_class=JsonLines, responses={200: {"model": Arrival}})
async def follow_deliveries(
    caller: OnDevice, request: Request, device: Name = "cli", channel: Name | None = None
) -> JsonLines:
    """What the device has not acknowledged and is still useful, then each delivery as it comes.

    A device's token decides `device` and `channel`, here and in a receipt.
    """
    device, channel = _held_to_its_own(caller, device, channel)
    cursors, key = request.app.state.cursors, cursor_key(caller.user, device, channel)
    cursor = await read_cursor(cursors, key)
    return JsonLines(_arrivals(caller, channel, cursor, Handed(cursors, key)))


@routes.post("/receipts", status_code=204)
async def acknowledge(caller: OnDevice, request: Request, receipt: Receipt) -> None:
    """The device has all deliveries up to this one."""
    resources = caller.resources
    device, channel = _held_to_its_own(caller, receipt.device, receipt.channel)
    delivery = await resources.deliveries.at(caller.user, receipt.sequence)
    if delivery and channel in (None, delivery.channel):
        cursors: KeyValue = request.app.state.cursors
        key = cursor_key(caller.user, device, channel)
        if receipt.sequence > await read_cursor(cursors, key):
            if delivery.kind != "withdraw":
                received = CardReceived(
                    card_id=delivery.card_id,
                    channel=delivery.channel,
                    unattended=receipt.unattended,
                )
                await submit(resources, caller.user, received)
            # Last, or the retry of a receipt that failed half-way would seem to be a repeat.
            await cursors.put(key, b"%d" % receipt.sequence)


def _held_to_its_own(caller: Caller, device: str, channel: str | None) -> tuple[str, str | None]:
    if caller.scope == "device":
        return caller.holder, caller.details.get("channel")
    return device, channel


async def _arrivals(
    caller: Caller, channel: str | None, after: int, handed: Handed
) -> AsyncGenerator[bytes, None]:
    resources, presence = caller.resources, Presence(caller, channel)
    end = await resources.deliveries.last_sequence(caller.user, channel)
    await handed.start(end)
    async with resources.deliveries.follow(caller.user, channel, min(after, end)) as reader:
        try:
            missed: list[Numbered] = []
            while reader.position < end and (taken := await take_unless_closing(reader, resources)):
                missed += taken
            arrived = handed.still_to_tell(missed, clock.now())
            while await is_still_valid(caller):
                await presence.keep()
                for sequence, delivery in arrived:
                    handed.through = max(handed.through, sequence)
                    yield Arrival(**dict(delivery), sequence=sequence).model_dump_json().encode()
                if not arrived:
                    yield b""
                arrived = await take_unless_closing(reader, resources)
        finally:
            # The request is being cancelled.
            await asyncio.shield(asyncio.gather(presence.end(), handed.end()))
