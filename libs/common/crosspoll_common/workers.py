"""Runs slow work off the ordered path, and logs each result."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import structlog

from crosspoll_common import clock, metrics
from crosspoll_common.failures import describe
from crosspoll_common.leases import Lease
from crosspoll_common.log import EventLog
from crosspoll_common.rules import Job
from crosspoll_common.service import Worker
from crosspoll_common.tombstones import Erased
from crosspoll_events.envelope import Envelope, new_input

logger = structlog.get_logger()

JOBS_AT_ONCE = 128
JOBS_AT_ONCE_FOR_A_USER = 8
SLOW_JOBS_AT_ONCE = 512
SLOW_AFTER_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 30


class Slots:
    """Bounds a burst of jobs, without letting those that hang keep the others out.

    A slow job is nearly always waiting for someone else's server. So it gives up its slot and
    runs on, as long as there is room among the slow.
    """

    def __init__(
        self,
        quick: int = JOBS_AT_ONCE,
        slow: int = SLOW_JOBS_AT_ONCE,
        slow_after_seconds: float = SLOW_AFTER_SECONDS,
    ) -> None:
        self._quick, self._room_for_slow = asyncio.Semaphore(quick), slow
        self._slow_after = slow_after_seconds

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        loop, has_stepped_aside = asyncio.get_running_loop(), False
        timer: asyncio.TimerHandle

        def step_aside() -> None:
            nonlocal has_stepped_aside, timer
            if self._room_for_slow:
                self._room_for_slow, has_stepped_aside = self._room_for_slow - 1, True
                self._quick.release()
            else:
                timer = loop.call_later(self._slow_after, step_aside)

        await self._quick.acquire()
        timer = loop.call_later(self._slow_after, step_aside)
        try:
            yield
        finally:
            timer.cancel()
            if has_stepped_aside:
                self._room_for_slow += 1
            else:
                self._quick.release()


@dataclass
class _UserJobs:
    tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    slots: asyncio.Semaphore = field(
        default_factory=lambda: asyncio.Semaphore(JOBS_AT_ONCE_FOR_A_USER)
    )


class Workers:
    def __init__(self, log: EventLog, service: str, worker: Worker, lease: Lease) -> None:
        self._log, self._service, self._worker, self._lease = log, service, worker, lease
        self._users: dict[str, _UserJobs] = {}
        self._slots = Slots()

    def set(self, user: str, jobs: Iterable[Job]) -> None:
        """Make `jobs` the user's work. One that has run is not run again while it stays listed."""
        wanted = {job.key: job for job in jobs}
        running = self._users.pop(user, None) or _UserJobs()
        for key in running.tasks.keys() - wanted.keys():
            running.tasks.pop(key).cancel()
        for key, job in wanted.items():
            if key not in running.tasks:
                running.tasks[key] = asyncio.create_task(self._run(user, job, running.slots))
        if running.tasks:
            self._users[user] = running

    async def close(self, grace_seconds: float = 0) -> None:
        """Whatever is cut short is still in the state, for the next owner."""
        tasks = [task for running in self._users.values() for task in running.tasks.values()]
        self._users.clear()
        try:
            if tasks and grace_seconds:
                await asyncio.wait(tasks, timeout=grace_seconds)
        finally:
            for task in tasks:
                task.cancel()

    async def _run(self, user: str, job: Job, slots: asyncio.Semaphore) -> None:
        result, pause = None, 0.5
        while True:
            try:
                # Work may cost money: if only the logging failed, only that is done again.
                result = result or await self._work(user, job, slots)
                self._lease.check()
                await self._log.append(result)
            except Erased:
                return
            except Exception as error:
                metrics.JOBS.labels(self._service, "failed").inc()
                logger.warning(
                    "job failed; it will be tried again",
                    service=self._service,
                    user=user,
                    correlation_id=job.origin.correlation_id,
                    error=describe(error),
                )
                await asyncio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
            else:
                metrics.JOBS.labels(self._service, "done").inc()
                return

    async def _work(self, user: str, job: Job, slots: asyncio.Semaphore) -> Envelope:
        async with slots, self._slots.take(), asyncio.timeout(self._worker.deadline_seconds):
            self._lease.check()
            data = await self._worker.run(user, job)
        # After a freeze the job is its heir's, and what was seen since may contradict it.
        self._lease.check()
        return new_input(data, user=user, time=clock.now(), source=self._service, after=job.origin)
