"""Which process owns which partitions of a service, and how far each has got."""

import time
import zlib
from collections.abc import Mapping
from datetime import timedelta
from uuid import uuid4

from crosspoll_common.database import Connection, Pool
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_events.subjects import PARTITIONS


class LeaseLost(Exception):
    """Another process may own these partitions now."""


class Lease:
    """Replicas rank themselves by name and deal the partitions out in turn."""

    def __init__(self, pool: Pool, schema: str, owner: str, length: timedelta) -> None:
        self._pool, self._schema, self._owner, self._length = pool, schema, owner, length
        self._tenure = uuid4()
        self._safe_until = 0.0
        self._checksums: set[tuple[str | None, int, int | None]] = set()
        self.checkpoints: dict[int, int] = {}

    async def claim(self) -> None:
        """Take what is free of this replica's share, and give up what is not in it."""
        started = time.monotonic()
        async with self._pool.acquire() as connection, connection.transaction():
            share = await self._report_in(connection)
            await self._release(connection)
            rows = await connection.fetch(
                f"""
                UPDATE {self._schema}.partitions
                SET owner = $1, tenure = $2, expires_at = now() + $3
                WHERE number = ANY($4) AND expires_at < now()
                RETURNING number, checkpoint, log_identity, checksum
                """,
                *(self._owner, self._tenure, self._length, share),
            )
        self.checkpoints = {row["number"]: row["checkpoint"] for row in rows}
        self._checksums = {(r["log_identity"], r["checkpoint"], r["checksum"]) for r in rows}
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

    async def advance(self, connection: Connection, log: EventLog, last: Record) -> None:
        """Fence the transaction, and move every partition's checkpoint up to `last`."""
        await self._update(
            connection,
            """
            checksum = CASE WHEN checkpoint < $2 THEN $3 ELSE checksum END,
            checkpoint = greatest(checkpoint, $2), log_identity = $4
            """,
            *(last.sequence, zlib.crc32(last.body), log.identity),
        )

    async def check_against(self, log: EventLog) -> None:
        """Refuse to go on from a checkpoint that was reached in some other log."""
        end = await log.last_sequence()
        for identity, checkpoint, checksum in self._checksums:
            record = await log.at(checkpoint) if checksum is not None else None
            if identity not in (None, log.identity):
                difference = "belongs to another log"
            elif checkpoint > end:
                difference = f"is past the end of the log ({end})"
            elif record and zlib.crc32(record.body) != checksum:
                difference = "was reached at another event than the log now has there"
            else:
                continue
            raise Problem(
                f"The {self._schema} service's checkpoint ({checkpoint}) {difference}. "
                "Restore the right log, or run `crosspoll replay --rebuild` to follow this one."
            )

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


async def read_checkpoints(database: Pool | Connection, schema: str) -> dict[int, int]:
    rows = await database.fetch(f"SELECT number, checkpoint FROM {schema}.partitions")
    return {row["number"]: row["checkpoint"] for row in rows}


async def write_checkpoints(
    connection: Connection, schema: str, log: EventLog, checkpoints: Mapping[int, int]
) -> None:
    await connection.execute(
        f"""
        UPDATE {schema}.partitions
        SET checkpoint = reached.checkpoint, checksum = NULL, log_identity = $3
        FROM unnest($1::smallint[], $2::bigint[]) AS reached (number, checkpoint)
        WHERE partitions.number = reached.number AND partitions.checkpoint < reached.checkpoint
        """,
        *(list(checkpoints), list(checkpoints.values()), log.identity),
    )
