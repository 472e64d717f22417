"""Brings a schema up to date from the log, with `evolve` alone: no decision, job or timer."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from typing import Generic

from crosspoll_common.batch import Batch
from crosspoll_common.database import Connection
from crosspoll_common.history import History, Step
from crosspoll_common.checkpoints import write_checkpoints
from crosspoll_common.log import EventLog
from crosspoll_common.parking import inputs_of, let_through, outputs_of
from crosspoll_common.records import Record, merged
from crosspoll_common.rules import Rules, S
from crosspoll_common.store import Store
from crosspoll_events.subjects import event_filter

STEPS_A_COMMIT = 10_000
STEPS_BETWEEN_PAUSES = 500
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
        self._steps: list[Step] = []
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
        # One consumer with all the filters would have the server search a block's every subject
        # for each message. With many users, that is a hundred times slower than one for each.
        reads = (self._log.read([event_filter(type_name=name)], after, through) for name in types)
        async for records in merged(reads):
            await self.take(records)
            yield records

    async def take(self, records: Iterable[Record]) -> None:
        for record in records:
            self._steps += self.history.read(record)
        if len(self._steps) >= STEPS_A_COMMIT:
            await self._commit()

    async def finish(self, marks: Mapping[int, int]) -> None:
        self._steps += self.history.finish(marks)
        await self._commit()

    async def _commit(self) -> None:
        steps, self._steps = self._steps, []
        users = await self._store.load(self._connection, {step.user for step in steps})
        batch = Batch(self._rules)
        for count, (sequence, name, record, outputs) in enumerate(steps, 1):
            user = users[name]
            records = await let_through(self._log, self._rules, user, record) if record else []
            if records is not None:
                batch.replay(user, records, sequence, outputs)
            if not count % STEPS_BETWEEN_PAUSES:
                await asyncio.sleep(0)  # Live services may share this event loop.
        async with self._connection.transaction():
            if self._fence:
                await self._fence(self._connection)
            await self._store.write(self._connection, batch)
            await write_checkpoints(
                self._connection, self._schema, self._log, self.history.checkpoints
            )
