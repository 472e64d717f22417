"""Publishes a committed batch, then starts what had to wait for that."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Generic, NamedTuple

import structlog

from crosspoll_common import metrics
from crosspoll_common.batch import Batch
from crosspoll_common.leases import Lease
from crosspoll_common.log import EventLog
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.rules import Job, Rules, S
from crosspoll_common.service import Service
from crosspoll_common.timers import Timers
from crosspoll_common.tombstones import Erased
from crosspoll_common.workers import Workers
from crosspoll_events.accounts import UserEnabled
from crosspoll_events.envelope import Envelope
from crosspoll_events.runtime import EventParked

logger = structlog.get_logger()


class Plan(NamedTuple):
    """A user's timer and jobs as of a commit. Their state may move on before these start."""

    user: str
    due: datetime | None
    jobs: list[Job]
    was_woken: bool
    was_enabled: bool


def plans_after(batch: Batch[S], records: Sequence[Record], rules: Rules[S]) -> list[Plan]:
    woken = {r.user for r in records if rules.timer and r.type == rules.timer.fires.name}
    enabled = {r.user for r in records if r.type == UserEnabled.name}
    return [
        Plan(user.id, user.due(rules), user.jobs(rules), user.id in woken, user.id in enabled)
        for user in batch.users.values()
    ]


class Sender(Generic[S]):
    def __init__(self, service: Service[S], log: EventLog, lease: Lease) -> None:
        self._service, self._log, self._lease = service, log, lease
        rules = service.rules
        self.timers = Timers(log, rules.name, rules.timer) if rules.timer else None
        self.workers = Workers(log, rules.name, service.worker, lease) if service.worker else None
        self.published = 0
        """Every decision on an event up to this sequence is in the log."""

    async def send(self, batch: Batch[S], plans: list[Plan], through: int, began: float) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(self.publish(batch.outbox))
            for event in batch.applied:
                await asyncio.sleep(0)  # The disk should not wait for a log line.
                self._report(event)
        self.published = through
        metrics.BATCH_SECONDS.labels(batch.rules.name).observe(time.perf_counter() - began)
        for plan in plans:
            self._start(plan)
        if self._service.counters:
            # A user who has moved on is in the next batch, and is saved with that.
            settled = [user for user in batch.users.values() if user.position <= through]
            await self._service.counters.save(settled)

    async def publish(self, outbox: Iterable[Outgoing]) -> None:
        """Each event waits for the one before it in its partition: a rebuild counts on that."""
        lanes = defaultdict(list)
        for outgoing in outbox:
            lanes[outgoing.partition].append(outgoing)

        async def send(lane: list[Outgoing]) -> None:
            for outgoing in lane:
                self._lease.check()
                with suppress(Erased):
                    await self._log.send(outgoing)

        async with asyncio.TaskGroup() as group:
            for lane in lanes.values():
                group.create_task(send(lane))

    def _start(self, plan: Plan) -> None:
        if self.timers:
            if plan.was_enabled:
                self.timers.resume(plan.user, plan.due)
            self.timers.set(plan.user, plan.due, fired=plan.was_woken)
        if self.workers:
            self.workers.set(plan.user, plan.jobs)

    def _report(self, event: Envelope) -> None:
        name = self._service.rules.name
        about = {"service": name, "user": event.user}
        if isinstance(event.data, EventParked):
            logger.error("event parked", **about, **event.data.model_dump(by_alias=False))
        elif event.source == name and event.decided_at:
            logger.info(event.type, **about, correlation_id=event.correlation_id)
        if self._service.observe:
            self._service.observe(event)
