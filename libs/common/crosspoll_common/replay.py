"""Brings a schema up to date from the log, with `evolve` alone: no decision, job or timer."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Generic

from crosspoll_common.batch import Batch
from crosspoll_common.checkpoints import write_checkpoints
from crosspoll_common.database import Connection
from crosspoll_common.history import History, Step
from crosspoll_common.log import EventLog
from crosspoll_common.parking import goes_straight_through, inputs_of, let_through, outputs_of
from crosspoll_common.records import Record
from crosspoll_common.rules import Rules, S
from crosspoll_common.statements import Statement
from crosspoll_common.store import Store
from crosspoll_events.subjects import event_filter

# A commit writes every user that it touched, so commits are as rare as memory allows.
STEPS_A_COMMIT = 25_000
BYTES_A_COMMIT = 24_000_000
STEPS_BETWEEN_PAUSES = 200
CACHE_CHARACTERS = 32_000_000


class Replay(Generic[S]):
    def __init__(
        self,
        rules: Rules[S],
        log: EventLog,
        connection: Connection,
        schema: str,
        checkpoints: Mapping[int, int],
        *,
        limits: Mapping[int, int] | None = None,
        fence: Callable[[Connection], Awaitable[None]] | None = None,
    ) -> None:
        self._rules, self._log, self._connection, self._schema = rules, log, connection, schema
        self._fence = fence
        self._store = Store(rules, schema, CACHE_CHARACTERS)
        self._batch = Batch(rules)
        self._steps = self._bytes = 0  # Taken in since the last commit.
        self._committing: asyncio.Task[None] | None = None
        self.history = History(
            rules.name,
            consumes=inputs_of(rules),
            emits=outputs_of(rules),
            checkpoints=checkpoints,
            limits=limits,
        )

    async def horizon(self, marks: Mapping[int, int]) -> int:
        """Past this, the log holds nothing that the service is known to have handled."""
        decisions = await asyncio.gather(
            *(self._log.last(event_filter(type_name=name)) for name in outputs_of(self._rules))
        )
        return max([0, *marks.values(), *(record.sequence for record in decisions if record)])

    async def read(self, through: int) -> AsyncIterator[list[Record]]:
        """Take in the log up to `through`, yielding the records as they are taken."""
        types = sorted(inputs_of(self._rules) | outputs_of(self._rules))
        after = min(self.history.checkpoints.values())
        filters = [event_filter(type_name=name) for name in types]
        try:
            async for records in self._log.read(filters, after, through):
                await self.take(records)
                if self._steps >= STEPS_A_COMMIT or self._bytes >= BYTES_A_COMMIT:
                    await self._start_commit()
                yield records
            await self._end_commit()
        finally:
            if self._committing:  # The caller gets its connection back idle, whatever happened.
                self._committing.cancel()
                await asyncio.gather(self._committing, return_exceptions=True)

    async def take(self, records: Iterable[Record]) -> None:
        # Events are parsed, applied and dropped a few at a time, while the CPU's cache holds them.
        remaining = iter(records)
        while some := list(islice(remaining, STEPS_BETWEEN_PAUSES)):
            await self._apply(self.history.read(some))
            self._bytes += sum(len(record.body) for record in some)

    async def finish(self, marks: Mapping[int, int]) -> None:
        await self._apply(self.history.finish(marks))
        await self._start_commit()
        await self._end_commit()

    async def _apply(self, steps: Sequence[Step]) -> None:
        batch = self._batch
        names = {name for _, name, _, _ in steps}.difference(batch.users)
        if not self._store.holds(names):
            await self._end_commit()
        loaded = await self._store.load(self._connection, names)
        for count, (sequence, name, record, outputs) in enumerate(steps):
            if not count % STEPS_BETWEEN_PAUSES:
                await asyncio.sleep(0)  # Live services may share this event loop.
            user = batch.users.get(name) or loaded[name]
            if record is None or goes_straight_through(user, record):
                batch.replay(user, (record,) if record else (), sequence, outputs)
            elif (backlog := await let_through(self._log, self._rules, user, record)) is not None:
                batch.replay(user, backlog, sequence, outputs)
        self._steps += len(steps)

    async def _start_commit(self) -> None:
        """Postgres writes this batch while the next one is gathered."""
        await self._end_commit()
        statements = list(self._store.statements(self._batch))
        self._committing = asyncio.create_task(self._commit(statements, self.history.checkpoints))
        self._batch, self._steps, self._bytes = Batch(self._rules), 0, 0

    async def _end_commit(self) -> None:
        if self._committing:
            await self._committing
            self._committing = None

    async def _commit(self, statements: list[Statement], checkpoints: Mapping[int, int]) -> None:
        async with self._connection.transaction():
            if self._fence:
                await self._fence(self._connection)
            for statement in statements:
                await self._connection.execute(*statement)
            await write_checkpoints(self._connection, self._schema, self._log, checkpoints)
