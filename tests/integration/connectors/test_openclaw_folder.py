"""Finding OpenClaw's state, and the two ways in which it is stored."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
import zstandard

from crosspoll_collector.connectors.openclaw import CONNECTOR, database, jsonl
from crosspoll_common.errors import Problem
from tests.support.errands import NOW, read
from tests.support.openclaw import entries, write_database, write_transcript

THEN = NOW - timedelta(hours=1)
TALK = [(THEN, "user", "One"), (THEN, "assistant", "Two"), (THEN, "assistant", "Three")]
either_storage = pytest.mark.parametrize("write", [write_transcript, write_database])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("OPENCLAW_STATE_DIR", raising=False)


async def texts(root=None, **options):
    reading = await read(CONNECTOR, options | ({"folder": str(root)} if root else {}))
    return [message.text for message in reading.messages]


def alter(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement, values)


async def test_the_newest_name_is_preferred_and_the_variable_over_all(tmp_path, monkeypatch):
    with pytest.raises(Problem, match="folder=PATH"):
        await texts()
    for name in (".moltbot", ".clawdbot", ".openclaw"):
        write_transcript(tmp_path / name, [(THEN, "user", name)])
        assert await texts() == [name]
    monkeypatch.setenv("OPENCLAW_STATE_DIR", "~/.moltbot")
    assert await texts() == [".moltbot"]


@either_storage
async def test_only_the_owners_direct_conversations_are_read(tmp_path, write):
    peer = "agent:main:telegram:direct:7"
    for key in ("agent:main:main", "cron:1", "hook:2", "agent:main:subagent:3", peer):
        write(tmp_path, [(THEN, "user", key)], key=key)
    write(tmp_path, TALK, key="agent:main:discord:group:4", chat_type="group")
    reading = await read(CONNECTOR, {"folder": str(tmp_path)})
    assert [message.text for message in reading.messages] == ["agent:main:main"]
    assert "sessions=KEY" in reading.warnings[0]
    assert await texts(tmp_path, sessions=f"{peer}, agent:main:discord:group:4") == [peer]


async def test_a_half_written_line_is_left_for_the_next_read(tmp_path):
    path = write_transcript(tmp_path, TALK)
    path.write_bytes(path.read_bytes()[:-20])
    assert await texts(tmp_path) == ["One", "Two"]


async def test_an_abandoned_branch_of_a_file_is_skipped(tmp_path):
    lines = entries(TALK)
    lines[-1]["parentId"] = "e0"
    write_transcript(tmp_path, []).write_text("\n".join(map(json.dumps, lines)))
    assert await texts(tmp_path) == ["One", "Three"]


async def test_of_a_huge_file_the_tail_is_read_from_its_first_prompt(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "TAIL_BYTES", 2_000)
    unseen = (THEN, "user", "[crosspoll] " + "x" * 5_000)
    write_transcript(tmp_path, [(THEN, "user", "Early"), unseen, (THEN, "assistant", "Go"), *TALK])
    assert await texts(tmp_path) == ["One", "Two", "Three"]


async def test_transcripts_of_unknown_origin_are_skipped_with_a_warning(tmp_path):
    write_transcript(tmp_path, TALK).with_name("sessions.json").write_text("{")
    reading = await read(CONNECTOR, {"folder": str(tmp_path)})
    assert (reading.messages, len(reading.warnings)) == ((), 1)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("DELETE FROM session_transcript_active_events WHERE event_seq = 2", ["One", "Three"]),
        ("DROP TABLE session_transcript_active_events", ["One", "Two", "Three"]),
        ("ALTER TABLE transcript_events DROP COLUMN event_zstd", ["One", "Two", "Three"]),
        ("ALTER TABLE session_windows DROP COLUMN chat_type", ["One", "Two", "Three"]),
        ("ALTER TABLE session_windows RENAME TO sessions", ["One", "Two", "Three"]),
        ("UPDATE session_windows SET hook_external_content_source = 'gmail'", []),
        ("DROP TABLE transcript_events", ["From a file"]),
    ],
)
async def test_the_database_is_read_as_its_schema_allows(tmp_path, change, expected):
    write_transcript(tmp_path, [(THEN, "user", "From a file")])
    alter(write_database(tmp_path, TALK), change)
    assert await texts(tmp_path) == expected


async def test_sessions_from_before_a_reset_are_read_too(tmp_path):
    write_database(tmp_path, [(THEN, "user", "Today")], session="a")
    write_database(tmp_path, [(THEN - timedelta(days=1), "user", "Yesterday")], session="b")
    assert await texts(tmp_path) == ["Yesterday", "Today"]


@pytest.mark.parametrize(
    "row", [b"not zstd", zstandard.compress(json.dumps(entries(TALK)[3], indent=999).encode())]
)
async def test_a_row_that_is_damaged_or_unpacks_too_far_is_skipped(tmp_path, monkeypatch, row):
    monkeypatch.setattr(database, "ENTRY_BYTES", 1_000)
    path = write_database(tmp_path, TALK, packed=True)
    alter(path, "UPDATE transcript_events SET event_zstd = ? WHERE seq = 3", row)
    assert await texts(tmp_path) == ["One", "Two"]


async def test_a_writer_is_not_disturbed_and_a_read_only_folder_will_do(tmp_path):
    path = write_database(tmp_path, TALK)
    before = path.read_bytes()
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("DELETE FROM transcript_events")
        assert await texts(tmp_path) == ["One", "Two", "Three"]
    path.parent.chmod(0o500)
    try:
        assert await texts(tmp_path) == ["One", "Two", "Three"]
    finally:
        path.parent.chmod(0o700)
    assert path.read_bytes() == before


async def test_a_damaged_database_points_to_the_gateway(tmp_path):
    write_database(tmp_path, TALK).write_bytes(b"junk" * 100)
    with pytest.raises(Problem, match="gateway's url"):
        await texts(tmp_path)
