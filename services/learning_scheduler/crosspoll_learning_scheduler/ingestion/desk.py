"""What a run can reach while it works."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

import structlog

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.lookups import look_up
from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Event, new_input
from crosspoll_events.knowledge import HOLDINGS_SUBJECT, Holdings, HoldingsWanted
from crosspoll_events.model import Model
from crosspoll_events.settings import Settings
from crosspoll_learning_scheduler.ingestion.account import Account
from crosspoll_learning_scheduler.ingestion.addresses import canonical
from crosspoll_learning_scheduler.ingestion.memory import Memory
from crosspoll_learning_scheduler.ingestion.rules import Run
from crosspoll_outside import Outside

logger = structlog.get_logger()

A = TypeVar("A", bound=Model)
T = TypeVar("T")

AT_ONCE = 4
LOOK_UP_SECONDS = 150
"""The first look-up may download a model."""


@dataclass(frozen=True)
class Desk:
    resources: Resources
    outside: Outside
    user: str
    run: Run
    settings: Settings
    now: datetime
    account: Account = field(default_factory=Account)
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(AT_ONCE))

    @property
    def memory(self) -> Memory:
        return Memory(self.resources, self.user)

    def document_id(self, url: str, section: str = "") -> str:
        return self.resources.secrets.name(self.user, "learned", canonical(url) + section)

    async def attempt(self, work: Awaitable[T]) -> T | Problem:
        """A few at a time. Whatever one source does, it stops no other."""
        async with self._slots:
            try:
                return await work
            except Exception as error:
                return as_problem(error)

    async def look_up(self, service: str, subject: str, wanted: Model, answer: type[A]) -> A:
        nats = self.resources.log.nats
        return await look_up(
            nats, subject, wanted, answer, seconds=LOOK_UP_SECONDS, of=service, wait_for_it=True
        )

    async def holdings(self, wanted: HoldingsWanted) -> Holdings:
        return await self.look_up("knowledge", HOLDINGS_SUBJECT, wanted, Holdings)

    async def tell(self, data: Event) -> None:
        source, cause = "learning_scheduler", self.run.origin
        event = new_input(data, user=self.user, time=clock.now(), source=source, after=cause)
        await self.resources.log.append(event)


def as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    logger.error("ingestion failed", error=describe(error))
    return Problem(f"It failed: {describe(error)}.")
