"""Stand-ins for OpenClaw: its two kinds of state folder, its gateway and its command.

A turn is `(time, role, text)`, with an optional fourth item of further fields for the message.
"""

import json
import shlex
import sqlite3
import sys
from contextlib import closing
from urllib.parse import unquote

import zstandard

from tests.support.outside import Outside, Reply

MAIN = "agent:main:main"
SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS transcript_events (
        session_id, seq, event_json, event_zstd, created_at, PRIMARY KEY (session_id, seq));
    CREATE TABLE IF NOT EXISTS session_windows (
        session_id PRIMARY KEY, session_key, channel, chat_type, hook_external_content_source);
    CREATE TABLE IF NOT EXISTS session_transcript_active_events (
        session_id, active_position, event_seq, PRIMARY KEY (session_id, active_position));
"""


def entries(turns):
    return [{"type": "session", "version": 3, "id": "header"}] + [
        {
            "type": "message",
            "id": f"e{number}",
            "parentId": f"e{number - 1}" if number else None,
            "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "message": {
                "role": role,
                "content": [{"type": "text", "text": text}],
                "timestamp": round(time.timestamp() * 1000),
                **dict(*more),
            },
        }
        for number, (time, role, text, *more) in enumerate(turns)
    ]


def write_transcript(root, turns, *, key=MAIN, chat_type="direct", agent="main"):
    """Writes or replaces one conversation in the JSONL layout, and returns its file."""
    folder = root / "agents" / agent / "sessions"
    folder.mkdir(parents=True, exist_ok=True)
    session, index = key.replace(":", "-"), folder / "sessions.json"
    path = folder / f"{session}.jsonl"
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries(turns)))
    known = json.loads(index.read_text()) if index.exists() else {}
    index.write_text(json.dumps(known | {key: {"sessionId": session, "chatType": chat_type}}))
    return path


def write_database(root, turns, *, key=MAIN, chat_type="direct", session=None, packed=False):
    """Adds one session in the SQLite layout, and returns the database's file."""
    path = root / "agents" / "main" / "agent" / "openclaw-agent.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    session = session or key
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        window = (session, key, "webchat", chat_type, None)
        database.execute("INSERT INTO session_windows VALUES (?, ?, ?, ?, ?)", window)
        for seq, text in enumerate(map(json.dumps, entries(turns))):
            content = (None, zstandard.compress(text.encode())) if packed else (text, None)
            database.execute(
                "INSERT INTO transcript_events VALUES (?, ?, ?, ?, 0)", (session, seq, *content)
            )
            database.execute(
                "INSERT INTO session_transcript_active_events VALUES (?, ?, ?)", (session, seq, seq)
            )
    return path


class FakeOpenClaw(Outside):
    """The gateway. `turns` is the conversation `key`, oldest first."""

    def __init__(self, turns=()):
        super().__init__()
        self.turns, self.key = list(turns), MAIN
        self.token = "gateway-secret"
        self.page_size = 1000

    def answer(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            return Reply({"error": {"type": "unauthorized"}}, 401)
        if unquote(request.path) != f"/sessions/{self.key}/history":
            return Reply({"ok": False, "error": {"type": "not_found"}}, 404)
        messages = [
            {"__openclaw": {"id": entry["id"], "seq": seq}} | entry["message"]
            for seq, entry in enumerate(entries(self.turns)[1:], 1)
        ]
        end = int(request.query.get("cursor", len(messages) + 1)) - 1
        start = max(0, end - min(int(request.query["limit"]), self.page_size))
        page = messages[start:end]
        more = {"hasMore": True, "nextCursor": str(start + 1)} if start else {"hasMore": False}
        return Reply({"sessionKey": self.key, "messages": page, "items": page} | more)


class FakeNodeCommand:
    """A program in `folder`. Its `command` is the value for `openclaw_command`."""

    PROGRAM = """if True:
        import json, os, pathlib, sys, time
        folder = pathlib.Path(sys.argv[1])
        call = {"arguments": sys.argv[2:], "pid": os.getpid(), "variables": list(os.environ)}
        (folder / "call.new").write_text(json.dumps(call))
        (folder / "call.new").rename(folder / "call.json")
        output, status, seconds = json.loads((folder / "answer.json").read_text())
        print(output, file=sys.stderr if status else sys.stdout, flush=True)
        time.sleep(seconds)
        sys.exit(status)
    """

    def __init__(self, folder):
        self._folder = folder
        self.command = shlex.join([sys.executable, "-IS", "-c", self.PROGRAM, str(folder)])
        self.fails("LOCATION_UNAVAILABLE")

    def is_at(self, lat, lng, time=None, **more):
        stamp = {"timestamp": time.isoformat()} if time else {}
        self.prints(json.dumps({"lat": lat, "lon": lng, "accuracyMeters": 12.5} | stamp | more))

    def fails(self, error):
        self.prints(f"nodes location get failed: {error}", status=1)

    def prints(self, output, *, status=0, then_sleeps=0):
        (self._folder / "answer.json").write_text(json.dumps([output, status, then_sleeps]))

    @property
    def last_call(self):
        path = self._folder / "call.json"
        return json.loads(path.read_text()) if path.exists() else None
