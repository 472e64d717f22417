"""Which process owns which partitions of a service."""

import asyncio
import time
from collections.abc import Iterable, Sequence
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
            others = await connection.fetchval(
                f"""
                WITH {self._reporting_in}, long_gone AS (
                    DELETE FROM {self._schema}.members
                    WHERE expires_at < now() - interval '1 hour' AND name <> $1
                )
                SELECT names FROM others
                """,
                *(self._owner, self._length),
            )
            share = list(self._share_beside(others))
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
        # One statement, since renewals are most of what an idle stack does. Losing one in a crash
        # only shortens the lease, so it need not wait for the disk.
        [(others, renewed, free, _)] = await self._pool.fetch(
            f"""
            WITH {self._reporting_in}, renewed AS (
                UPDATE {self._schema}.partitions SET expires_at = now() + $2
                WHERE tenure = $3 RETURNING number
            )
            SELECT (SELECT names FROM others), (SELECT count(*) FROM renewed),
                   ARRAY(
                       SELECT number FROM {self._schema}.partitions WHERE expires_at < now()
                       EXCEPT SELECT number FROM renewed
                   ),
                   set_config('synchronous_commit', 'off', true)
            """,
            *(self._owner, self._length, self._tenure),
        )
        if renewed != len(self.checkpoints):
            raise LeaseLost
        self._safe_until = started + self._length.total_seconds()
        share = set(self._share_beside(others))
        return share.isdisjoint(free) and self.checkpoints.keys() <= share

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
        status = await connection.execute(
            f"UPDATE {self._schema}.partitions SET owner = owner WHERE tenure = $1", self._tenure
        )
        if status != f"UPDATE {len(self.checkpoints)}":
            raise LeaseLost

    async def advance(
        self, connection: Connection, log: EventLog, last: Record, writes: Iterable[Statement] = ()
    ) -> None:
        """Move every checkpoint up to `last`, in one statement with `writes`, or do none of it."""
        # A partition that is no longer ours is given a null checkpoint, which Postgres refuses.
        # `+ 0` avoids the index, by which the rows would be locked in another order than `renew`'s.
        advancing = (
            f"""
            UPDATE {self._schema}.partitions
            SET checkpoint = CASE WHEN tenure = $2 THEN greatest(checkpoint, $3) END,
                checksum = CASE WHEN checkpoint < $3 THEN $4 ELSE checksum END, log_identity = $5
            WHERE number + 0 = ANY($1)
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

    @property
    def _reporting_in(self) -> str:
        """For a `WITH`. Notes that replica $1 is alive for $2, and gives the names of `others`."""
        return f"""
            me AS (
                INSERT INTO {self._schema}.members VALUES ($1, now() + $2)
                ON CONFLICT (name) DO UPDATE SET expires_at = excluded.expires_at RETURNING name
            ), others (names) AS (
                SELECT ARRAY(
                    SELECT name FROM {self._schema}.members WHERE expires_at > now()
                    EXCEPT SELECT name FROM me
                )
            )
        """

    def _share_beside(self, others: Sequence[str]) -> range:
        return range(sum(name < self._owner for name in others), PARTITIONS, len(others) + 1)

    async def _release(self, connection: Connection) -> None:
        await connection.execute(
            f"""
            UPDATE {self._schema}.partitions
            SET owner = NULL, tenure = NULL, expires_at = '-infinity' WHERE owner = $1
            """,
            self._owner,
        )
