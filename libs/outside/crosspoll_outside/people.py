"""Who shares a service, by the log: they have a claim on it before their first question."""

import asyncio
from contextlib import suppress

import nats.errors

from crosspoll_common.log import EventLog
from crosspoll_events.accounts import SettingsChanged, UserErased
from crosspoll_events.envelope import EventFromTheFuture, UnreadableEvent
from crosspoll_events.settings import OutsideService
from crosspoll_events.subjects import event_filter

_PATIENCE_SECONDS = 2


class People:
    def __init__(self, log: EventLog) -> None:
        self._log, self._read_to, self._reading = log, 0, asyncio.Lock()
        self._chosen: dict[str, tuple[OutsideService, ...]] = {}

    async def using(self, service: OutsideService) -> set[str]:
        """As far as is known, should the log be slow."""
        with suppress(TimeoutError, nats.errors.Error):
            async with asyncio.timeout(_PATIENCE_SECONDS), self._reading:
                await self._catch_up()
        return {user for user, services in self._chosen.items() if service in services}

    async def _catch_up(self) -> None:
        filters = [event_filter(type_name=kind.name) for kind in (SettingsChanged, UserErased)]
        end = await self._log.last_sequence()
        if end <= self._read_to:
            return
        async for records in self._log.read(filters, self._read_to, end):
            for record in records:
                self._chosen.pop(record.user, None)
                with suppress(UnreadableEvent, EventFromTheFuture):
                    if isinstance(change := record.event().data, SettingsChanged):
                        self._chosen[record.user] = change.settings.research.outside
                self._read_to = record.sequence
        self._read_to = end
