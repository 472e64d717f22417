"""Which process owns which partitions of a service."""

import asyncio
import time
from collections.abc import Iterable
from datetime import timedelta
from uuid import uuid4

import asyncpg

from crosspoll_common import clock
from crosspoll_common.checkpoints import Checkpoint, checksum_of
from crosspoll_common.database import Connection, Pool
from crosspoll_common.exports import time_of
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.statements import Statement, as_one
from crosspoll_events.subjects import PARTITIONS, event_filter


class LeaseLost(Exception):
    """Another process may own these partitions now."""


class Lease:
    """Replicas rank themselves by name and deal the partitions out in turn."""

    def __init__(self, pool: Pool, schema: str, owner: str, length: timedelta) -> None:
        self._pool, self._schema, self._owner, self._length = pool, schema, owner, length
        self._tenure = uuid4()
        self._safe_until = 0.0
        self._reached: set[Checkpoint] = set()
        self.checkpoints: dict[int, int] = {}

    async def claim(self, inputs: Iterable[str] = ()) -> None:
        """Take what is free of this replica's share, and give up what is not in it.

        `inputs` are the event types that it reads, noted so that others can work out its lag.
        """
        started = time.monotonic()
        async with self._pool.acquire() as connection, connection.transaction():
            share = await self._report_in(connection)
            await self._release(connection)
            rows = await connection.fetch(
                f"""
                UPDATE {self._schema}.partitions
                SET owner = $1, tenure = $2, expires_at = now() + $3, inputs = $5
                WHERE number = ANY($4) AND expires_at < now()
                RETURNING number, checkpoint, log_identity, checksum
                """,
                *(self._owner, self._tenure, self._length, share, sorted(inputs)),
            )
        self.checkpoints = {row["number"]: row["checkpoint"] for row in rows}
        self._reached = {Checkpoint.of(row) for row in rows}
        self._safe_until = started + self._length.total_seconds()

    async def renew(self) -> bool:
        """Returns whether these are still the right partitions to hold."""
        started = time.monotonic()
        async with self._pool.acquire() as connection, connection.transaction():
            # Losing a renewal in a crash only shortens the lease, and an idle laptop skips a flush.
            await connection.execute("SET LOCAL synchronous_commit = off")
            share = await self._report_in(connection)
            await self._update(connection, "expires_at = now() + $2", self._length)
            free = await connection.fetchval(
                f"""
                SELECT count(*) FROM {self._schema}.partitions
                WHERE number = ANY($1) AND expires_at < now()
                """,
                share,
            )
        self._safe_until = started + self._length.total_seconds()
        return not free and self.checkpoints.keys() <= set(share)

    async def leave(self) -> None:
        async with self._pool.acquire() as connection, connection.transaction():
            await connection.execute(
                f"DELETE FROM {self._schema}.members WHERE name = $1", self._owner
            )
            await self._release(connection)

    def check(self) -> None:
        """For effects that Postgres cannot fence, such as a publish after a long freeze."""
        if time.monotonic() > self._safe_until:
            raise LeaseLost

    async def fence(self, connection: Connection) -> None:
        """Make the transaction fail unless the lease is still ours."""
        await self._update(connection, "owner = owner")

    async def advance(
        self, connection: Connection, log: EventLog, last: Record, writes: Iterable[Statement] = ()
    ) -> None:
        """Move every checkpoint up to `last`, in one statement with `writes`, or do none of it."""
        # A partition that is no longer ours is given a null checkpoint, which Postgres refuses.
        advancing = (
            f"""
            UPDATE {self._schema}.partitions
            SET checkpoint = CASE WHEN tenure = $2 THEN greatest(checkpoint, $3) END,
                checksum = CASE WHEN checkpoint < $3 THEN $4 ELSE checksum END, log_identity = $5
            WHERE number = ANY($1)
            """,
            *(list(self.checkpoints), self._tenure, last.sequence, checksum_of(last), log.identity),
        )
        try:
            await connection.execute(*as_one([advancing, *writes]))
        except asyncpg.NotNullViolationError as refusal:
            if refusal.as_dict().get("table_name") == "partitions":
                raise LeaseLost from None
            raise

    async def check_against(self, log: EventLog) -> None:
        """Refuse to go on from a checkpoint that was reached in some other log."""
        for reached in self._reached:
            await reached.check(self._schema, log)

    async def outlasts_lost_ones_at(self, log: EventLog, decisions: Iterable[str]) -> float | None:
        """When, on the monotonic clock, every lease that was lost with an earlier schema is over.

        Until then its holder may still publish what it decided. None if there can be no holder.
        """
        query = f"SELECT now() - min(applied_at) FROM {self._schema}.migrations"
        asked_at = clock.now()
        age: timedelta = await self._pool.fetchval(query)
        if age >= self._length:
            return None
        created, over = asked_at - age, time.monotonic() + (self._length - age).total_seconds()
        earliest = await asyncio.gather(
            *(log.next(event_filter(type_name=name), 0) for name in decisions)
        )
        times = (time_of(record) for record in earliest if record)
        return over if any(at and at < created for at in times) else None

    async def _report_in(self, connection: Connection) -> list[int]:
        others = await connection.fetch(
            f"""
            WITH me AS (
                INSERT INTO {self._schema}.members VALUES ($1, now() + $2)
                ON CONFLICT (name) DO UPDATE SET expires_at = excluded.expires_at
            ), long_gone AS (
                DELETE FROM {self._schema}.members
                WHERE expires_at < now() - interval '1 hour' AND name <> $1
            )
            SELECT name FROM {self._schema}.members WHERE expires_at > now() AND name <> $1
            """,
            *(self._owner, self._length),
        )
        rank = sum(row["name"] < self._owner for row in others)
        return list(range(rank, PARTITIONS, len(others) + 1))

    async def _release(self, connection: Connection) -> None:
        await connection.execute(
            f"""
            UPDATE {self._schema}.partitions
            SET owner = NULL, tenure = NULL, expires_at = '-infinity' WHERE owner = $1
            """,
            self._owner,
        )

    async def _update(self, connection: Connection, assignments: str, *values: object) -> None:
        status = await connection.execute(
            f"UPDATE {self._schema}.partitions SET {assignments} WHERE tenure = $1",
            *(self._tenure, *values),
        )
        if status != f"UPDATE {len(self.checkpoints)}":
            raise LeaseLost
