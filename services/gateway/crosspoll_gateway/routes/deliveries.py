"""A device's view of the delivery stream, over HTTP."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import uuid4

import nats.errors
import nats.js.errors
from fastapi import APIRouter, Request
from nats.js.kv import KeyValue

from crosspoll_client.fields import Name
from crosspoll_client.models import Arrival, Receipt
from crosspoll_common import clock
from crosspoll_events.cards import CardReceived
from crosspoll_events.sources import DeviceSighted
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.catching_up import Numbered, what_is_left
from crosspoll_gateway.http import JsonLines, take_unless_closing
from crosspoll_gateway.inbox import submit

routes = APIRouter(tags=["deliveries"])

ACTIVE_FOR = timedelta(minutes=6)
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


class Handed:
    """How far a device may have got, since a receipt can be lost.

    It is written only as a connection starts and ends, so that no card waits for it.
    """

    ANYTHING = 2**63

    def __init__(self, cursors: KeyValue, key: str) -> None:
        self._cursors, self._key, self._revision = cursors, f"handed/{key}", 0
        self.through = 0

    async def start(self, end: int) -> None:
        self.through = min(await _read_cursor(self._cursors, self._key), end)
        self._revision = await self._cursors.put(self._key, b"%d" % self.ANYTHING)

    async def end(self) -> None:
        with suppress(OSError, nats.errors.Error):  # Or a later connection has started.
            await self._cursors.update(self._key, b"%d" % self.through, self._revision)

    def as_if_acknowledged(self, missed: list[Numbered]) -> list[Numbered]:
        """A card that may be on the screen did not come and go unseen: it must be withdrawn."""
        last_kind = {delivery.card_id: delivery.kind for _, delivery in missed}
        return [
            (sequence, delivery)
            for sequence, delivery in missed
            if sequence > self.through
            or delivery.kind == "withdraw"
            or last_kind[delivery.card_id] != "withdraw"
        ]


@routes.get("/deliveries", response_class=JsonLines, responses={200: {"model": Arrival}})
async def follow_deliveries(
    caller: Signed, request: Request, device: Name = "cli", channel: Name | None = None
) -> JsonLines:
    """What the device has not acknowledged and is still useful, then each delivery as it comes."""
    cursors, key = request.app.state.cursors, _cursor_key(caller, device, channel)
    cursor = await _read_cursor(cursors, key)
    return JsonLines(_arrivals(caller, channel, cursor, Handed(cursors, key)))


@routes.post("/receipts", status_code=204)
async def acknowledge(caller: Signed, request: Request, receipt: Receipt) -> None:
    """The device has all deliveries up to this one."""
    resources = caller.resources
    if delivery := await resources.deliveries.at(caller.user, receipt.sequence):
        cursors: KeyValue = request.app.state.cursors
        key = _cursor_key(caller, receipt.device, receipt.channel)
        if receipt.sequence > await _read_cursor(cursors, key):
            if delivery.kind != "withdraw":
                received = CardReceived(
                    card_id=delivery.card_id,
                    channel=delivery.channel,
                    unattended=receipt.unattended,
                )
                await submit(resources, caller.user, received)
            # Last, or the retry of a receipt that failed half-way would seem to be a repeat.
            await cursors.put(key, b"%d" % receipt.sequence)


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
            arrived = what_is_left(handed.as_if_acknowledged(missed), clock.now())
            while True:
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


def _cursor_key(caller: Caller, device: str, channel: str | None) -> str:
    return ".".join(filter(None, (caller.user, device, channel)))


async def _read_cursor(cursors: KeyValue, key: str) -> int:
    try:
        return int((await cursors.get(key)).value or 0)
    except nats.js.errors.KeyNotFoundError:
        return 0
