"""What an operator can ask of a running service: to check its projections, or rebuild them."""

from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic_core import from_json

from crosspoll_common.checkpoints import Checkpoint, read_checkpoints
from crosspoll_common.database import Connection, Pool, exclusively, lock_schema, migrate
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_common.records import Record
from crosspoll_common.replay import Replay
from crosspoll_common.requests import Report
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Rules, S
from crosspoll_common.service import package_of
from crosspoll_common.store import Store
from crosspoll_events.subjects import PARTITIONS

_START = dict.fromkeys(range(PARTITIONS), 0)


async def verify(rules: Rules[S], resources: Resources) -> AsyncIterator[Report]:
    """Rebuild aside, up to the live checkpoints of one instant, and compare the two."""
    log, live, aside = resources.log, rules.name, f"{rules.name}_verify"
    async with exclusively(resources.postgres, f"a replay of {live}") as connection:
        # One snapshot freezes the live side, and rolling it back takes the other away.
        transaction = connection.transaction(isolation="repeatable_read")
        await transaction.start()
        try:
            await connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10min'")
            checkpoints = await read_checkpoints(connection, live)
            outbox = await Store(rules, live).outbox(connection, checkpoints)
            await migrate(connection, aside, package_of(rules))
            replay = Replay(rules, log, connection, aside, _START, limits=checkpoints)
            end = await log.last_sequence()
            async for records in replay.read(end):
                yield _progress(records, end)
            await replay.take(Record.parse(end, out.subject, out.body) for out in outbox)
            await replay.finish(checkpoints)
            await _overlook_older_spelling(connection, rules, aside)
            compared = {"states": "user_id, user_id AS id, state::jsonb, parked, standing"} | {
                table.name: "user_id, id, to_jsonb(stored)" for table in rules.tables
            }
            tables = [await _compare(connection, live, aside, *pair) for pair in compared.items()]
        finally:
            await transaction.rollback()
    yield {
        "checkpoint": max(checkpoints.values()),
        "equal": not any(table["differing"] for table in tables),
        "tables": tables,
    }


async def rebuild(rules: Rules[S], resources: Resources) -> AsyncIterator[Report]:
    """Fill a new schema while the old one serves, then put it in the old one's place."""
    log, live, aside = resources.log, rules.name, f"{rules.name}_next"
    async with exclusively(resources.postgres, f"a replay of {live}") as connection:
        await connection.execute(f"DROP SCHEMA IF EXISTS {aside} CASCADE")
        await migrate(connection, aside, package_of(rules))
        checkpoints = _START
        for _ in ("the whole log", "what was logged meanwhile"):
            replay = Replay(rules, log, connection, aside, checkpoints)
            marks = await _freshest_marks(connection, log, live)
            end = await replay.horizon(marks)
            async for records in replay.read(end):
                yield _progress(records, end)
            await replay.finish(marks)
            checkpoints = replay.history.checkpoints
        await _swap(connection, live, aside)
    yield {"checkpoint": max(checkpoints.values())}


async def drop_unfinished_rebuild(pool: Pool, service: str) -> None:
    """One that was interrupted leaves its tables behind. One that is running is waited for."""
    if await pool.fetchval("SELECT to_regnamespace($1) IS NOT NULL", f"{service}_next"):
        async with exclusively(pool, f"a replay of {service}") as connection:
            await connection.execute(f"DROP SCHEMA IF EXISTS {service}_next CASCADE")


async def ping(rules: Rules[S], resources: Resources) -> AsyncIterator[Report]:
    yield {"instance": resources.config.instance}


OPERATIONS = {"verify": verify, "rebuild": rebuild, "ping": ping}


def subject(service: str, operation: str) -> str:
    return f"ops.{service}.{operation}"


async def _freshest_marks(connection: Connection, log: EventLog, live: str) -> dict[int, int]:
    """The marks trail by seconds, and the new tables must not show less than the old ones did.

    A live checkpoint is as good as a mark if it is in this log, and nothing waits in its outbox.
    """
    marks = await log.marks(live)
    rows = await connection.fetch(
        f"""
        SELECT * FROM {live}.progress_v1
        WHERE partition NOT IN (SELECT partition FROM {live}.outbox)
        """
    )
    with suppress(Problem):  # That may be the very reason for the rebuild.
        for checkpoint in set(map(Checkpoint.of, rows)):
            await checkpoint.check(live, log)
        for row in rows:
            marks[row["partition"]] = max(row["checkpoint"], marks.get(row["partition"], 0))
    return marks


async def _swap(connection: Connection, live: str, aside: str) -> None:
    """Owners keep their partitions but lose their tenure, so each starts over on the new tables."""
    async with connection.transaction():
        await lock_schema(connection, live)
        await connection.execute(
            f"""
            LOCK {live}.members, {live}.partitions;
            INSERT INTO {aside}.members SELECT * FROM {live}.members;
            UPDATE {aside}.partitions AS new SET owner = old.owner, expires_at = old.expires_at
            FROM {live}.partitions AS old WHERE old.number = new.number;
            -- A schema's age tells an owner whether any lease can have been lost. None is, here.
            UPDATE {aside}.migrations AS new SET applied_at = old.applied_at
            FROM {live}.migrations AS old WHERE old.name = new.name;
            DROP SCHEMA {live} CASCADE;
            ALTER SCHEMA {aside} RENAME TO {live}
            """
        )


async def _overlook_older_spelling(connection: Connection, rules: Rules[S], aside: str) -> None:
    """A state that an earlier release stored lacks the newer fields until it is next written."""
    unlike = f"""
        SELECT user_id, live.version, live.state, rebuilt.state
        FROM {rules.name}.states AS live JOIN {aside}.states AS rebuilt USING (user_id)
        WHERE live.state::jsonb <> rebuilt.state::jsonb
    """
    respell = f"UPDATE {aside}.states SET state = $2::text::json WHERE user_id = $1"
    async for user, version, stored, rebuilt in connection.cursor(unlike):
        with suppress(ValueError):
            if from_json(rules.state.load(stored, version).dump()) == from_json(rebuilt):
                await connection.execute(respell, user, stored)


async def _compare(
    connection: Connection, live: str, aside: str, table: str, columns: str
) -> Report:
    ours, theirs = (f"SELECT {columns} FROM {schema}.{table} AS stored" for schema in (live, aside))
    row = await connection.fetchrow(
        f"""
        WITH different AS (
            SELECT DISTINCT user_id || '/' || id AS key
            FROM (({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours})) AS either
        )
        SELECT (SELECT count(*) FROM {live}.{table}) AS rows,
               (SELECT count(*) FROM different) AS differing,
               ARRAY(SELECT key FROM different ORDER BY key LIMIT 5) AS examples
        """
    )
    assert row
    return {"table": table, **dict(row)}


def _progress(records: list[Record], end: int) -> Report:
    return {"position": records[-1].sequence if records else end, "end": end}
