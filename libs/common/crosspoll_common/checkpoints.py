"""How far a service has got in the log, and whether that is this log at all."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple, Self

from asyncpg import Record as Row

from crosspoll_common.database import Connection, Pool
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record


class Checkpoint(NamedTuple):
    sequence: int
    log_identity: str | None
    checksum: int | None

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row["checkpoint"], row["log_identity"], row["checksum"])

    async def check(self, service: str, log: EventLog) -> None:
        """The server would silently move a start that lies past the end, and so skip events."""
        end = await log.last_sequence()
        record = await log.at(self.sequence) if self.checksum is not None else None
        if self.log_identity not in (None, log.identity):
            difference = "belongs to another log"
        elif self.sequence > end:
            difference = f"is past the end of the log ({end})"
        elif record and checksum_of(record) != self.checksum:
            difference = "was reached at another event than the log now has there"
        else:
            return
        raise Problem(
            f"The {service} service's checkpoint ({self.sequence}) {difference}. "
            "Restore the right log, or run `crosspoll replay --rebuild` to follow this one."
        )


def checksum_of(record: Record) -> int:
    return zlib.crc32(record.body)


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
