"""The newer storage: one SQLite database for each agent. Its schema is internal, and changes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import zstandard

from crosspoll_collector.connectors.openclaw.turns import (
    UNSEEN,
    Entry,
    Findings,
    Scope,
    entry_from,
    messages_in,
)
from crosspoll_common.errors import Problem

ENTRY_BYTES = 8 * 2**20
SESSION_BYTES = 32 * 2**20
SESSION_ENTRIES = 10_000
_BRANCH = "session_transcript_active_events"


def read(path: Path, scope: Scope, found: Findings) -> bool:
    """False if there are no transcripts here."""
    if not path.is_file():
        return False
    path.open("rb").close()  # SQLite would not say that a permission is what is missing.
    try:
        with closing(_connect(path)) as database:
            database.execute("BEGIN")  # One snapshot, although OpenClaw goes on writing.
            if not _has_rows(database, "transcript_events"):
                return False
            for session in _sessions(database):
                key, hooked = str(session["key"]), session["hook_external_content_source"]
                if not hooked and found.admits(scope, key, session["chat_type"]):
                    found.messages += messages_in(_entries(database, session["id"]), key, scope)
            return True
    except sqlite3.Error as error:
        raise Problem(
            f"OpenClaw's database is busy, damaged or in a new layout ({error.sqlite_errorname}). "
            "If that lasts, give the gateway's url and token instead."
        ) from None


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?mode=ro"
    database = sqlite3.connect(address, uri=True)
    try:
        database.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        database.close()
        # In a read-only folder SQLite cannot start a journal. With none, nobody is writing.
        no_journal = error.sqlite_errorname in {"SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY"}
        if not no_journal or path.with_name(f"{path.name}-wal").exists():
            raise
        database = sqlite3.connect(f"{address}&immutable=1", uri=True)
    database.row_factory = sqlite3.Row
    database.text_factory = lambda text: text.decode(errors="replace")
    return database


def _sessions(database: sqlite3.Connection) -> list[sqlite3.Row]:
    for table in ("session_windows", "sessions"):
        if {"session_id", "session_key"} <= _columns(database, table):
            origin = _optional(database, table, "chat_type", "hook_external_content_source")
            query = f"SELECT session_id AS id, session_key AS key, {origin} FROM {table} ORDER BY 1"
            return database.execute(query).fetchall()
    raise Problem(
        "OpenClaw's database does not say whose conversations it holds. "
        "Give the gateway's url and token instead."
    )


def _entries(database: sqlite3.Connection, session_id: object) -> Iterator[Entry]:
    content = _optional(database, "transcript_events", "event_json", "event_zstd")
    query = f"SELECT {content} FROM transcript_events WHERE session_id = ? ORDER BY seq DESC"
    if _has_rows(database, _BRANCH, session_id):
        query = f"""
            SELECT {content} FROM {_BRANCH} AS branch JOIN transcript_events AS events
            ON events.session_id = branch.session_id AND events.seq = branch.event_seq
            WHERE branch.session_id = ? ORDER BY branch.active_position DESC"""
    size = 0
    for count, (plain, packed) in enumerate(database.execute(query, (session_id,))):
        if size > SESSION_BYTES or count == SESSION_ENTRIES:
            yield UNSEEN
            return
        text = plain if isinstance(plain, str | bytes) else _unpacked(packed)
        size += len(text)
        yield entry_from(text[:ENTRY_BYTES]) or UNSEEN


def _unpacked(packed: object) -> bytes:
    if not isinstance(packed, bytes):
        return b""
    try:
        # Streamed, since `decompress` would believe whatever size the frame declares.
        return zstandard.ZstdDecompressor().stream_reader(packed).read(ENTRY_BYTES)
    except zstandard.ZstdError:
        return b""


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {column["name"] for column in database.execute(f"PRAGMA table_info({table})")}


def _optional(database: sqlite3.Connection, table: str, *names: str) -> str:
    present = _columns(database, table)
    return ", ".join(name if name in present else f"NULL AS {name}" for name in names)


def _has_rows(database: sqlite3.Connection, table: str, *session_id: object) -> bool:
    query = f"SELECT 1 FROM {table}" + (" WHERE session_id = ?" if session_id else "")
    return bool(_columns(database, table) and database.execute(query, session_id).fetchone())
