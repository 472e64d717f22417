"""A service's states, projections and outbox in Postgres."""

from collections import OrderedDict, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Generic

from pydantic_core import to_json

from crosspoll_common.batch import BadEvent, Batch
from crosspoll_common.database import Connection, Pool
from crosspoll_common.projection import Changes, Row, Table
from crosspoll_common.records import Outgoing
from crosspoll_common.rules import Rules, S
from crosspoll_common.statements import Statement
from crosspoll_common.users import Parked, Seen, User
from crosspoll_events.subjects import partition_of

CACHE_CHARACTERS = 8_000_000
_STATE_COLUMNS = (
    "position",
    "version",
    "state",
    "seen",
    "parked",
    "standing",
    "due_at",
    "has_jobs",
)


class Store(Generic[S]):
    """Only a partition's owner writes its users, so the owner can keep them in memory."""

    def __init__(self, rules: Rules[S], schema: str, cache_size: int = CACHE_CHARACTERS) -> None:
        self._rules, self._schema = rules, schema
        self._cache: OrderedDict[str, User[S]] = OrderedDict()
        self._cache_size, self._cached = cache_size, 0

    async def load(self, database: Pool | Connection, ids: Collection[str]) -> dict[str, User[S]]:
        users = {name: self._cache[name] for name in ids if name in self._cache}
        if missing := [name for name in ids if name not in users]:
            for row in await database.fetch(
                f"SELECT * FROM {self._schema}.states WHERE user_id = ANY($1)", missing
            ):
                users[row["user_id"]] = User(
                    id=row["user_id"],
                    state=self._rules.state.load(row["state"], row["version"]),
                    seen=Seen.model_validate_json(row["seen"]),
                    parked=row["parked"] and Parked.model_validate(row["parked"]),
                    standing=row["standing"],
                    position=row["position"],
                    size=len(row["state"]),
                )
            users |= {n: User(n, self._rules.state()) for n in missing if n not in users}
        return users

    def holds(self, ids: Iterable[str]) -> bool:
        """Whether `load` can do without the database."""
        return all(name in self._cache for name in ids)

    def forget(self, ids: Iterable[str]) -> None:
        for name in ids:
            if user := self._cache.pop(name, None):
                self._cached -= user.size

    def statements(self, batch: Batch[S]) -> Iterator[Statement]:
        """Commit them together, or `forget` the users. Once made, the users may change again."""
        yield from self._for_users(batch.users.values())
        yield from self._for_erasures(batch.changes.erased)
        yield from self._for_changes(batch.changes)
        if batch.outbox:
            yield (
                f"""
                INSERT INTO {self._schema}.outbox (id, partition, subject, body)
                SELECT * FROM unnest($1::text[], $2::smallint[], $3::text[], $4::bytea[])
                """,
                *zip(*batch.outbox, strict=True),
            )

    async def outbox(
        self, database: Pool | Connection, partitions: Iterable[int]
    ) -> list[Outgoing]:
        rows = await database.fetch(
            f"""
            SELECT id, partition, subject, body FROM {self._schema}.outbox
            WHERE partition = ANY($1) ORDER BY ordinal
            """,
            list(partitions),
        )
        return [Outgoing(*row) for row in rows]

    def clearing_outbox(self, partitions: Iterable[int]) -> Statement:
        return f"DELETE FROM {self._schema}.outbox WHERE partition = ANY($1)", list(partitions)

    async def agenda(
        self, database: Pool, partitions: Iterable[int]
    ) -> tuple[dict[str, datetime], list[str]]:
        """When each user's timer is due, and who has jobs to run."""
        rows = await database.fetch(
            f"""
            SELECT user_id, due_at, has_jobs FROM {self._schema}.states
            WHERE partition = ANY($1) AND (due_at IS NOT NULL OR has_jobs)
            """,
            list(partitions),
        )
        timers = {row["user_id"]: row["due_at"] for row in rows if row["due_at"]}
        return timers, [row["user_id"] for row in rows if row["has_jobs"]]

    def _for_users(self, users: Collection[User[S]]) -> Iterator[Statement]:
        if not users:
            return
        yield (
            f"""
            INSERT INTO {self._schema}.states (user_id, partition, {", ".join(_STATE_COLUMNS)})
            SELECT * FROM unnest(
                $1::text[], $2::smallint[], $3::bigint[], $4::integer[], $5::json[], $6::json[],
                $7::text[]::jsonb[], $8::text[], $9::timestamptz[], $10::boolean[]
            )
            ON CONFLICT (user_id) DO UPDATE SET
                {_overwrite(_STATE_COLUMNS)}
            """,
            *zip(*map(self._remember, users), strict=True),
        )
        while self._cached > self._cache_size:
            self.forget([next(iter(self._cache))])

    def _remember(self, user: User[S]) -> tuple[object, ...]:
        """Cache the user, and return their row."""
        try:
            state, due, jobs = user.state.dump(), user.due(self._rules), user.jobs(self._rules)
        except Exception as error:
            raise BadEvent(user.position, error) from error
        self.forget([user.id])
        self._cache[user.id], user.size = user, len(state)
        self._cached += user.size
        return (
            *(user.id, partition_of(user.id), user.position, user.state.version, state),
            *(user.seen.model_dump_json(), user.parked and user.parked.model_dump_json()),
            *(user.standing, due, bool(jobs)),
        )

    def _for_erasures(self, users: list[str]) -> Iterator[Statement]:
        if users:
            for table in self._rules.tables:
                yield f"DELETE FROM {self._schema}.{table.name} WHERE user_id = ANY($1)", users
            whose = "split_part(subject, '.', 3)"
            yield f"DELETE FROM {self._schema}.outbox WHERE {whose} = ANY($1)", users

    def _for_changes(self, changes: Changes) -> Iterator[Statement]:
        # The equality lets Postgres hash the ids. A range of them would depend on the collation.
        for table, keys in changes.deletions.items():
            yield (
                f"""
                DELETE FROM {self._schema}.{table.name} AS stored
                USING unnest($1::text[], $2::text[]) AS gone (user_id, id)
                WHERE stored.user_id = gone.user_id
                  AND split_part(stored.id, '/', 1) = split_part(gone.id, '/', 1)
                  AND starts_with(stored.id || '/', gone.id || '/')
                """,
                *zip(*keys, strict=True),
            )
        for table, rows in changes.puts.items():
            if rows:
                yield (
                    f"""
                    INSERT INTO {self._schema}.{table.name} SELECT * FROM {self._rows_of(table)}
                    ON CONFLICT (user_id, id) DO UPDATE SET {_overwrite(("time", *table.columns))}
                    """,
                    _as_json(rows.values()),
                )
        for table, rows in changes.patches.items():
            for columns, alike in _by_columns(table, rows.values()).items():
                yield (
                    f"""
                    UPDATE {self._schema}.{table.name} AS stored SET {_overwrite(columns)}
                    FROM {self._rows_of(table)} AS excluded
                    WHERE (stored.user_id, stored.id) = (excluded.user_id, excluded.id)
                    """,
                    _as_json(alike),
                )
        for table, user, before in changes.expiries:
            yield (
                f"DELETE FROM {self._schema}.{table.name} WHERE user_id = $1 AND time < $2",
                *(user, before),
            )

    def _rows_of(self, table: Table) -> str:
        # One JSON document carries any number of rows, with models as their jsonb columns.
        return f"json_populate_recordset(NULL::{self._schema}.{table.name}, $1)"


def _overwrite(columns: Iterable[str]) -> str:
    return ", ".join(f"{column} = excluded.{column}" for column in columns)


def _as_json(rows: Iterable[Row]) -> str:
    return to_json(list(rows)).decode()


def _by_columns(table: Table, rows: Iterable[Row]) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(column for column in table.columns if column in row)].append(row)
    return groups
