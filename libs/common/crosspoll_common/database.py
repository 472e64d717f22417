"""Connections to Postgres, and each service's schema."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import unquote, urlsplit

import asyncpg
from asyncpg.pool import PoolConnectionProxy
from pydantic_core import from_json

from crosspoll_common.errors import Problem

if TYPE_CHECKING:
    Pool: TypeAlias = asyncpg.Pool[asyncpg.Record]
    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]
else:
    Pool, Connection = asyncpg.Pool, asyncpg.Connection | PoolConnectionProxy

RUNTIME_PACKAGE = "crosspoll_common"
TURN_PATIENCE_SECONDS = 20


async def create_pool(url: str, size: int) -> Pool:
    return await asyncpg.create_pool(
        url,
        min_size=0,
        max_size=size,
        timeout=5,
        init=_prepare,
        reset=_leave_as_it_is,
        server_settings={
            "application_name": "crosspoll",
            "timezone": "UTC",
            "jit": "off",
            # A plan made while a table was empty would scan it for ever after.
            "plan_cache_mode": "force_custom_plan",
            # A frozen process must not keep the locks that its successor needs.
            "idle_in_transaction_session_timeout": "10s",
        },
    )


async def create_database(url: str) -> None:
    """Bring back a database that was dropped. Its contents come from the log."""
    name = unquote(urlsplit(url).path.lstrip("/")).replace('"', '""')
    connection = await asyncpg.connect(url, database="postgres", timeout=5)
    try:
        await connection.execute(f'CREATE DATABASE "{name}"')
    except (asyncpg.DuplicateDatabaseError, asyncpg.UniqueViolationError):
        pass
    finally:
        await connection.close()


async def migrate(connection: Connection, schema: str, package: str) -> None:
    """Apply the runtime's and the package's `migrations/*.sql` that the schema lacks.

    Those that only a newer release knows are left alone, so that two can run side by side.
    """
    async with connection.transaction():
        await lock_schema(connection, schema)
        await connection.execute(
            f"""
            CREATE SCHEMA IF NOT EXISTS {schema};
            SET LOCAL search_path = {schema}, public;
            CREATE TABLE IF NOT EXISTS migrations (
                name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now()
            )
            """
        )
        applied = {row["name"] for row in await connection.fetch("SELECT name FROM migrations")}
        for owner in (RUNTIME_PACKAGE, package):
            folder = files(owner) / "migrations"
            for script in sorted(folder.iterdir() if folder.is_dir() else (), key=lambda s: s.name):
                name = f"{owner}/{script.name}"
                if name.endswith(".sql") and name not in applied:
                    await connection.execute(script.read_text(encoding="utf-8"))
                    await connection.execute("INSERT INTO migrations (name) VALUES ($1)", name)


async def lock_schema(connection: Connection, schema: str) -> None:
    """Until the end of the transaction, nobody else changes the schema's structure."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtext($1))", f"crosspoll.{schema}")


@asynccontextmanager
async def exclusively(pool: Pool, work: str) -> AsyncIterator[Connection]:
    """A connection of its own, for work that only one process may do at a time."""
    async with pool.acquire() as connection:
        try:
            try:
                lock = "SELECT pg_advisory_lock(hashtext($1))"
                await connection.execute(lock, work, timeout=TURN_PATIENCE_SECONDS)
            except TimeoutError:
                raise Problem(f"Still running: {work}. Let it end, then try again.") from None
            yield connection
        finally:
            with suppress(asyncpg.InterfaceError):  # It is closed already.
                await connection.close(timeout=5)  # That frees the lock, whatever came before.


async def _prepare(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    await connection.set_type_codec("jsonb", schema="pg_catalog", encoder=str, decoder=from_json)
    # States and rows are JSON that is rewritten whole. The default compression is most of the work.
    await connection.execute(
        """
        SELECT set_config(name, 'lz4', false) FROM pg_settings
        WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)
        """
    )


async def _leave_as_it_is(_: Connection) -> None:
    """Nothing here outlasts a transaction, so the pool's round trip to reset it is saved."""
