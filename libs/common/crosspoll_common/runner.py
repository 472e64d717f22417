"""Keeps a service running: holds its lease, and starts its loop over after any trouble."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Generic

import asyncpg
import structlog

from crosspoll_common import metrics
from crosspoll_common.batch import BadEvent
from crosspoll_common.database import create_database, migrate
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.leases import Lease
from crosspoll_common.loop import Loop
from crosspoll_common.parking import inputs_of
from crosspoll_common.resources import Resources
from crosspoll_common.rules import S
from crosspoll_common.service import Service, package_of

logger = structlog.get_logger()

LONGEST_PAUSE_SECONDS = 3
DRAIN_SECONDS = 3
CATCHING_UP = "catching up with the log"


class Runner(Generic[S]):
    def __init__(self, service: Service[S], resources: Resources) -> None:
        self.service, self._resources = service, resources
        self.name = service.rules.name
        self._loop: Loop[S] | None = None
        self._standing_by = False
        self._trouble = CATCHING_UP
        self._stopping = asyncio.Event()
        self._marked = 0
        self._has_worked = False
        self.needs_operator = False
        """The last failure is not one that trying again will mend."""

    @property
    def trouble(self) -> str | None:
        """Why the service is not handling events, or None if it is."""
        return None if self._standing_by or (self._loop and self._loop.live) else self._trouble

    @property
    def has_started(self) -> bool:
        """It has caught up once, or has found that only an operator can let it."""
        return self._has_worked or self.needs_operator or self.trouble is None

    def stop(self) -> None:
        """Finish the batch in hand, then give the partitions up."""
        self._stopping.set()

    async def run(self) -> None:
        config, pause = self._resources.config, 0.1
        while not self._stopping.is_set():
            length = timedelta(seconds=config.lease_seconds)
            lease = Lease(self._resources.postgres, self.name, config.instance, length)
            try:
                await self._migrate()
                await lease.claim(inputs_of(self.service.rules))
                await self._hold(lease)
            except Exception as error:
                pause = 0.1 if self._let_go() else min(pause * 2, LONGEST_PAUSE_SECONDS)
                self._note(error)
                await self._wait(pause)
            else:
                self._let_go()
            if self._stopping.is_set():
                with suppress(Exception):  # Otherwise the lease runs out by itself.
                    await asyncio.wait_for(lease.leave(), DRAIN_SECONDS)

    def _let_go(self) -> bool:
        """Returns whether the service had been working."""
        if was_working := self.trouble is None:
            self._trouble, self.needs_operator, self._has_worked = CATCHING_UP, False, True
        self._loop, self._standing_by = None, False
        metrics.PARTITIONS_OWNED.labels(self.name).set(0)
        return was_working

    async def _migrate(self) -> None:
        try:
            async with self._resources.postgres.acquire() as connection:
                await migrate(connection, self.name, package_of(self.service.rules))
        except asyncpg.InvalidCatalogNameError:
            await create_database(self._resources.config.postgres_url.get_secret_value())
            raise

    async def _hold(self, lease: Lease) -> None:
        """Work until this replica's share changes, or it is told to stop."""
        metrics.PARTITIONS_OWNED.labels(self.name).set(len(lease.checkpoints))
        if not lease.checkpoints:
            self._standing_by = True
            return await self._keep(lease)
        logger.info("partitions claimed", service=self.name, partitions=sorted(lease.checkpoints))
        self._loop = loop = Loop(self.service, self._resources.log, self._resources.postgres, lease)
        try:
            async with asyncio.TaskGroup() as group:
                work = group.create_task(loop.run())
                await self._keep(lease)
                async with loop.between_batches():
                    work.cancel()
            await self._raise_marks(lease)
        finally:
            if loop.sender.workers:
                await loop.sender.workers.close(DRAIN_SECONDS if self._stopping.is_set() else 0)

    async def _keep(self, lease: Lease) -> None:
        seconds = self._resources.config.lease_seconds
        while not await self._wait(seconds / 4):
            async with asyncio.timeout(seconds):
                if not await lease.renew():
                    return
            await self._raise_marks(lease)

    async def _raise_marks(self, lease: Lease) -> None:
        if self._loop and (published := self._loop.sender.published) > self._marked:
            with suppress(Exception):  # A mark may trail: the next try will do.
                async with asyncio.timeout(1):
                    await self._resources.log.raise_marks(
                        self.name, dict.fromkeys(lease.checkpoints, published)
                    )
                self._marked = published

    async def _wait(self, seconds: float) -> bool:
        """Returns whether the wait was cut short by `stop`."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        return self._stopping.is_set()

    def _note(self, error: BaseException) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        self.needs_operator = isinstance(error, Problem | BadEvent)
        failure = str(error) if self.needs_operator else describe(error)
        metrics.RESTARTS.labels(self.name).inc()
        if failure != self._trouble:
            logger.warning("service interrupted; starting over", service=self.name, why=failure)
        self._trouble = failure
