"""Turns the users' due times into events."""

import asyncio
import heapq
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Generic

from crosspoll_common import clock, metrics
from crosspoll_common.cancelling import raise_if_cancelled
from crosspoll_common.log import EventLog
from crosspoll_common.rules import S, Timer
from crosspoll_common.tombstones import Erased
from crosspoll_events.envelope import new_input

# The event loop's clock stops while a laptop sleeps, so the wall clock is looked at this often.
LONGEST_WAIT_SECONDS = 1.0
A_SLEEP = timedelta(seconds=4)
A_LONG_SLEEP = timedelta(minutes=1)
FIRINGS_AT_ONCE = 100


class Timers(Generic[S]):
    def __init__(self, log: EventLog, service: str, timer: Timer[S]) -> None:
        self._log, self._service, self._timer = log, service, timer
        self._due: dict[str, datetime] = {}
        self._queue: list[tuple[datetime, str]] = []
        self._in_flight: dict[str, datetime] = {}
        self._missed: set[str] = set()
        self._changed = asyncio.Event()

    def resume(self, user: str, due: datetime | None) -> None:
        """To a user who was disabled, that time is a sleep."""
        if due and due < clock.now():
            self._missed.add(user)

    def set(self, user: str, due: datetime | None, *, fired: bool = False) -> None:
        """`fired` says that the state has taken a firing in. Until then there is no second one."""
        if user in self._in_flight and not (fired or due is None):
            return
        last = self._in_flight.pop(user, None)
        if due and last and due <= last:  # Rules that stay due must not make the loop spin.
            due = clock.now() + timedelta(seconds=1)
        if due is None:
            self._due.pop(user, None)
        elif self._due.get(user) != due:
            self._due[user] = due
            heapq.heappush(self._queue, (due, user))
            self._changed.set()

    async def run(self) -> None:
        awake_since = looked_at = clock.now()
        while True:
            raise_if_cancelled()
            self._changed.clear()
            now = clock.now()
            if now - looked_at > A_SLEEP:
                awake_since = now
            if due := self._take_due(now):
                await asyncio.gather(*(self._fire(user, now, at < awake_since) for user, at in due))
                looked_at = clock.now()
                continue
            looked_at = now
            wait = (
                (self._queue[0][0] - now).total_seconds() if self._queue else LONGEST_WAIT_SECONDS
            )
            with suppress(TimeoutError):
                async with asyncio.timeout(min(wait, LONGEST_WAIT_SECONDS)):
                    await self._changed.wait()

    def _take_due(self, now: datetime) -> list[tuple[str, datetime]]:
        taken: list[tuple[str, datetime]] = []
        while self._queue and self._queue[0][0] <= now and len(taken) < FIRINGS_AT_ONCE:
            due, user = heapq.heappop(self._queue)
            if self._due.get(user) != due:
                continue
            if self._timer.settle and now - due > A_LONG_SLEEP:
                self.set(user, now + self._timer.settle)
                continue
            metrics.TIMER_LATENESS.labels(self._service).observe((now - due).total_seconds())
            self._in_flight[user] = self._due.pop(user)
            taken.append((user, due))
        return taken

    async def _fire(self, user: str, now: datetime, overslept: bool) -> None:
        firing = self._timer.fires(overslept=overslept or user in self._missed)
        self._missed.discard(user)
        with suppress(Erased):
            await self._log.append(new_input(firing, user=user, time=now, source=self._service))
