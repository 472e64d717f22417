"""Who has been erased, known in each process, so that a writer need not ask before each event."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

import nats.errors

from crosspoll_common.errors import Problem
from crosspoll_common.records import Outgoing, Record
from crosspoll_events.accounts import UserAdded, UserErased
from crosspoll_events.subjects import event_filter

if TYPE_CHECKING:
    from crosspoll_common.log import EventLog

TOMBSTONES = event_filter(type_name=UserErased.name)


class Erased(Problem):
    def __init__(self, user: str) -> None:
        super().__init__(f"{user} has been erased, so nothing more is recorded for them.")


class Tombstones:
    """It trails the log by a moment. What slips in meanwhile is ignored, and then swept away."""

    def __init__(self, log: "EventLog") -> None:
        self._log = log
        self._erased: dict[str, int] = {}
        self._position = 0

    async def guard(self, outgoing: Outgoing) -> None:
        _, _, user, type_name = outgoing.subject.split(".")
        if user not in self._erased or type_name in (UserAdded.name, UserErased.name):
            return
        known = self._erased[user]
        if await self.of(user):
            raise Erased(user)
        if self._erased.get(user) == known:  # Unless a newer tombstone came while we asked.
            del self._erased[user]

    async def of(self, user: str) -> Record | None:
        """Asks the log itself. None if there is none, or the name has been added again since."""
        if tombstone := await self._log.last(event_filter(user=user, type_name=UserErased.name)):
            added = await self._log.last(event_filter(user=user, type_name=UserAdded.name))
            if not added or added.sequence < tombstone.sequence:
                return tombstone
        return None

    async def all(self, after: int = 0) -> list[Record]:
        found = []
        while tombstone := await self._log.next(TOMBSTONES, after):
            found.append(tombstone)
            after = tombstone.sequence
        return found

    async def catch_up(self) -> None:
        self._note(await self.all(self._position))

    async def follow(self) -> None:
        """Until cancelled."""
        while True:
            with suppress(nats.errors.Error, OSError):
                async with self._log.follow([TOMBSTONES], self._position) as reader:
                    while True:
                        self._note(await reader.take())
            await asyncio.sleep(1)

    def _note(self, tombstones: list[Record]) -> None:
        for tombstone in tombstones:
            if tombstone.sequence > self._position:
                self._erased[tombstone.user] = self._position = tombstone.sequence
