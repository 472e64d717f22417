"""In a rolling update the old release runs on the new schema, so a migration may only add."""

import re

import pytest

from tests.deploy.processes import CHECKOUT

MIGRATIONS = sorted(
    path for top in ("libs", "services") for path in CHECKOUT.glob(f"{top}/*/*/migrations/*.sql")
)
_NOT_CODE = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'|(\$\w*\$).*?\1", re.DOTALL)
_ADDS = r"create (table|view|materialized view|index|sequence|type|function|extension)\b|comment on"


def unsafe_statements(sql):
    """Whatever is not known to be safe, so that a form nobody thought of is refused too."""
    code = " ".join(_NOT_CODE.sub(" ", sql).lower().split())
    # With IF NOT EXISTS it may be an old table, and the name found here is "if".
    new_tables = set(re.findall(r"create table (\w+)", code))
    statements = filter(None, map(str.strip, code.split(";")))
    return [statement for statement in statements if not _is_safe(statement, new_tables)]


def _is_safe(statement, new_tables):
    changed = re.match(r"(?:alter table|insert into|create unique index .*?\bon) (\w+)", statement)
    if changed and changed[1] in new_tables:
        return True
    if altered := re.match(r"alter table \w+ (.*)", statement):
        return all(map(_adds_a_harmless_column, re.split(r",(?![^(]*\))", altered[1])))
    if statement.startswith("insert into"):
        return "do update" not in statement
    return bool(re.match(_ADDS, statement))


def _adds_a_harmless_column(action):
    """The old release's inserts leave the column out, and must still succeed."""
    return (
        action.strip().startswith("add column ")
        and not re.search(r"\b(unique|primary key|check|references)\b", action)
        and ("not null" not in action or re.search(r"\b(default|generated)\b", action))
    )


def test_every_migration_only_adds():
    found = {str(path.relative_to(CHECKOUT)): path.read_text() for path in MIGRATIONS}
    assert "libs/common/crosspoll_common/migrations/0001_runtime.sql" in found
    assert [(name, bad) for name, sql in found.items() for bad in unsafe_statements(sql)] == []


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE cards",
        "drop\n view cards_v1",
        "TRUNCATE cards",
        "DELETE FROM cards",
        "UPDATE cards SET tier = NULL",
        "INSERT INTO cards VALUES (1) ON CONFLICT (id) DO UPDATE SET tier = NULL",
        "ALTER TABLE cards DROP tier",
        "ALTER TABLE cards RENAME TO notes",
        "ALTER TABLE cards ALTER COLUMN tier TYPE integer",
        "ALTER TABLE cards ALTER COLUMN tier SET NOT NULL",
        "ALTER TABLE cards ADD COLUMN rank integer NOT NULL",
        "ALTER TABLE cards ADD COLUMN rank integer, DROP COLUMN tier",
        "ALTER TABLE cards ADD CONSTRAINT ranked CHECK (rank > 0)",
        "CREATE UNIQUE INDEX ON cards (tier)",
        "CREATE OR REPLACE VIEW cards_v1 AS SELECT 1",
        "DO $$ BEGIN DROP TABLE cards; END $$",
        "CREATE TABLE notes (mark text DEFAULT '--'); DROP TABLE cards",
        "CREATE TABLE IF NOT EXISTS cards (id text); ALTER TABLE cards DROP tier",
    ],
)
def test_a_statement_that_could_break_the_old_release_is_refused(sql):
    assert len(unsafe_statements(sql)) == 1


@pytest.mark.parametrize(
    "sql",
    [
        "ALTER TABLE cards ADD COLUMN cost numeric(9, 2), ADD COLUMN rank int NOT NULL DEFAULT 0",
        "CREATE TABLE notes (id text); CREATE UNIQUE INDEX ON notes (id)",
        "-- Don't; drop it later.\nCREATE VIEW cards_v2 AS SELECT 'a; drop table b'",
    ],
)
def test_an_addition_is_allowed(sql):
    assert unsafe_statements(sql) == []
