"""Searching the servers for a text that should be gone."""

from contextlib import suppress


def in_files(folder, text):
    found = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError, IsADirectoryError):
            found += [path] if text.encode() in path.read_bytes() else []
    return found


async def in_postgres(database, text):
    """The tables, of any schema, in whose dump it is. Bytes are dumped in hexadecimal."""
    tables = await database.fetch(
        "SELECT schemaname || '.' || tablename FROM pg_tables "
        "WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
    )
    found = []
    for (table,) in tables:
        dump = await database.fetchval(f"SELECT string_agg(t::text, '') FROM {table} AS t") or ""
        found += [table] if text in dump or text.encode().hex() in dump else []
    return found
