"""The consume loop: one process's work on the partitions that it holds, for as long as it does.

Any failure ends it, and the next one starts from what was committed. So there is a single way
to recover, and it runs at every start.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Generic

import asyncpg

from crosspoll_common import clock, metrics
from crosspoll_common.batch import BadEvent, Batch
from crosspoll_common.cancelling import raise_if_cancelled
from crosspoll_common.database import Pool
from crosspoll_common.leases import Lease
from crosspoll_common.log import EventLog
from crosspoll_common.parking import inputs_of, let_through, outputs_of
from crosspoll_common.records import Record
from crosspoll_common.replay import Replay
from crosspoll_common.rules import S
from crosspoll_common.sender import Sender, plans_after
from crosspoll_common.service import Service
from crosspoll_common.store import Store
from crosspoll_common.users import User
from crosspoll_events.envelope import Envelope
from crosspoll_events.subjects import event_filter

BATCH_SIZE = 500
FAR_BEHIND = 1_000  # Events. Following is quick only near the log's end: see `EventLog.read`.
_ROW_REFUSED = (
    asyncpg.DataError,
    asyncpg.IntegrityConstraintViolationError,
    asyncpg.ProgramLimitExceededError,
)


class Loop(Generic[S]):
    def __init__(self, service: Service[S], log: EventLog, pool: Pool, lease: Lease) -> None:
        self._service, self._log, self._pool, self._lease = service, log, pool, lease
        self._rules = rules = service.rules
        self._filters = [event_filter(type_name=kind) for kind in sorted(inputs_of(rules))]
        self._store = Store(rules, rules.name)
        self.sender = Sender(service, log, lease)
        self._unfinished: dict[int, list[Envelope]] = {}
        self._outbox_is_stale = True
        self._tasks = asyncio.TaskGroup()
        self._deciding = asyncio.Lock()
        self._sending: asyncio.Task[None] | None = None
        """The last batch goes out while the next is decided, since it mostly waits for a disk."""
        self._last_users: Mapping[str, User[S]] = {}
        self.live = False

    async def run(self) -> None:
        await self._lease.check_against(self._log)
        await self._log.tombstones.catch_up()
        free_at = await self._lease.outlasts_lost_ones_at(self._log, outputs_of(self._rules))
        await self._recover()
        if free_at:
            await asyncio.sleep(free_at - time.monotonic())
            await self._recover()
        async with self._tasks:
            # Until the backlog is in, a job's result or a timer's firing may be waiting in it.
            position = await self._catch_up(min(self._lease.checkpoints.values()))
            await self._until_sent()
            await self._resume_timers_and_jobs()
            raise_if_cancelled()
            self.live = True
            self._tasks.create_task(self._follow(position))
            if self.sender.timers:
                self._tasks.create_task(self.sender.timers.run())

    @asynccontextmanager
    async def between_batches(self) -> AsyncIterator[None]:
        async with self._deciding:
            if self._sending:
                await asyncio.wait([self._sending])
            yield

    async def _recover(self) -> None:
        """Take in what the log says was decided but Postgres lacks, then publish the reverse."""
        name, lease = self._rules.name, self._lease
        marks = await self._log.marks(name)
        async with self._pool.acquire() as connection:
            unsent = {
                out.body: out for out in await self._store.outbox(connection, lease.checkpoints)
            }
            replay = Replay(
                self._rules, self._log, connection, name, lease.checkpoints, fence=lease.fence
            )
            async for records in replay.read(await replay.horizon(marks)):
                for record in records if unsent else ():
                    unsent.pop(record.body, None)
            await replay.finish(marks)
            # An erasure among what was just taken in has emptied that user's part of the outbox.
            outbox = await self._store.outbox(connection, lease.checkpoints) if unsent else []
        lease.checkpoints, self._unfinished = replay.history.checkpoints, replay.history.unfinished
        await self.sender.publish(out for out in outbox if out.body in unsent)

    async def _resume_timers_and_jobs(self) -> None:
        timers, users_with_jobs = await self._store.agenda(self._pool, self._lease.checkpoints)
        if self.sender.timers:
            for user_id, due in timers.items():
                self.sender.timers.set(user_id, due)
        if self.sender.workers:
            for user in (await self._store.load(self._pool, users_with_jobs)).values():
                self.sender.workers.set(user.id, user.jobs(self._rules))

    async def _catch_up(self, after: int) -> int:
        end = await self._log.last_sequence()
        async for records in self._log.read(self._filters, after, end):
            await self._take_all(records, more=end - records[-1].sequence if records else 0)
        return end

    async def _follow(self, position: int) -> None:
        while True:
            async with self._log.follow(self._filters, position) as reader:
                while True:
                    raise_if_cancelled()
                    records = await reader.take()
                    await self._take_all(records, more=reader.pending if records else 0)
                    if records and reader.pending > FAR_BEHIND:
                        break
            position = await self._catch_up(records[-1].sequence)

    async def _take_all(self, records: Sequence[Record], more: int) -> None:
        lag = metrics.LAG.labels(self._rules.name)
        for start in range(0, len(records), BATCH_SIZE):
            lag.set(more + len(records) - start)
            async with self._deciding:
                await self._take(records[start : start + BATCH_SIZE])
        lag.set(more)

    async def _take(self, records: Sequence[Record]) -> None:
        """Handle the records together. If one is bad, close in on it by halves and park it."""
        failures: dict[int, str] = {}
        while True:
            try:
                return await self._handle(records, failures)
            except BadEvent as bad:
                self._store.forget(record.user for record in records)
                if len(records) > 1:
                    await self._take(records[: len(records) // 2])
                    return await self._take(records[len(records) // 2 :])
                if bad.sequence in failures:
                    raise
                failures[bad.sequence] = bad.error

    async def _handle(self, records: Sequence[Record], failures: dict[int, str]) -> None:
        checkpoints, last = self._lease.checkpoints, records[-1]
        ours = [r for r in records if r.sequence > checkpoints.get(r.partition, r.sequence)]
        if not ours:
            return
        began = time.perf_counter()
        batch = await self._decide(ours, failures)
        await self._until_sent()  # The commit clears the last batch's outbox.
        self._stop_work_for(batch.changes.erased)
        await self._commit(batch, last)
        metrics.EVENTS_HANDLED.labels(self._rules.name).inc(len(ours))
        logged = {e.id for r in ours for e in self._unfinished.pop(r.sequence, ())}
        batch.outbox = [out for out in batch.outbox if out.id not in logged]
        plans = plans_after(batch, ours, self._rules) if self.live else []
        sending = self.sender.send(batch, plans, last.sequence, began)
        self._sending, self._last_users = self._tasks.create_task(sending), batch.users

    async def _until_sent(self) -> None:
        if self._sending:
            await self._sending

    @property
    def _is_sending(self) -> bool:
        return self._sending is not None and not self._sending.done()

    async def _decide(self, records: Sequence[Record], failures: dict[int, str]) -> Batch[S]:
        unsaved = self._last_users if self._is_sending else {}
        users = await self._store.load(self._pool, {record.user for record in records})
        if counters := self._service.counters:
            await counters.load(
                [user for user in users.values() if unsaved.get(user.id) is not user]
            )
        batch = Batch(self._rules, self._log.max_event_bytes)
        for record in records:
            if self._is_sending:
                await asyncio.sleep(0)
            user = users[record.user]
            if (due := await let_through(self._log, self._rules, user, record)) is not None:
                # A decision that is half in the log is made again as of the same instant.
                begun = self._unfinished.get(record.sequence)
                now = begun[0].time if begun else clock.now()
                batch.decide(user, due, record.sequence, now, failures)
        return batch

    def _stop_work_for(self, erased: Iterable[str]) -> None:
        """Before the commit, so that a checkpoint past a tombstone means that no job is left."""
        if self.sender.workers:
            for user in erased:
                self.sender.workers.set(user, ())

    async def _commit(self, batch: Batch[S], last: Record) -> None:
        lease, store = self._lease, self._store
        writes = [store.clearing_outbox(lease.checkpoints)] if self._outbox_is_stale else []
        writes += store.statements(batch)
        try:
            async with self._pool.acquire() as connection:
                if batch.changes.removes_rows:  # One may be put back, so the order matters.
                    async with connection.transaction():
                        await lease.advance(connection, self._log, last)
                        for write in writes:
                            await connection.execute(*write)
                else:
                    await lease.advance(connection, self._log, last, writes)
        except _ROW_REFUSED as error:
            raise BadEvent(last.sequence, error) from error
        self._outbox_is_stale = bool(batch.outbox)
