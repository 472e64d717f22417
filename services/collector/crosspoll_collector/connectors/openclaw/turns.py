"""Transcript entries, which both storage generations and the gateway share, made into messages."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from crosspoll_collector.connectors.openclaw.wording import is_command, is_machine_made, spoken
from crosspoll_collector.conversation import is_our_own
from crosspoll_collector.readers.text import NAME_LENGTH, one_line, short_hash
from crosspoll_events.observations import Message

Entry = Mapping[str, Any]

MOST_MESSAGES = 200
MAIN = "agent:main:main"
UNSEEN: Entry = {"type": "message", "message": {"role": "user", "provenance": {"kind": "unseen"}}}
"""Stands for entries that were not read. What follows them may be a reply to anything."""

_MAIN_KEY = re.compile(r"(?:agent:[^:]+:)?main")
_PEER_KEY = re.compile(r"agent:.*:(?:direct|dm):")
_COPIES = ("delivery-mirror", "gateway-injected")


@dataclass(frozen=True)
class Scope:
    since: datetime
    until: datetime
    keys: tuple[str, ...] = ()
    """The conversations that the person named as theirs. Otherwise, each agent's main one."""


@dataclass
class Findings:
    messages: list[Message] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)

    def admits(self, scope: Scope, key: str, chat_type: object) -> bool:
        if chat_type not in (None, "", "direct", "dm"):
            return False
        if scope.keys:
            return key in scope.keys
        if _PEER_KEY.match(key):
            self.warnings.add(
                "Direct chats that are kept apart by sender were skipped, since they may be "
                "someone else's. Name yours with sessions=KEY,KEY."
            )
        return _MAIN_KEY.fullmatch(key) is not None


def entry_from(content: str | bytes) -> Entry | None:
    try:
        return mapping(json.loads(content)) or None
    except (ValueError, RecursionError):
        return None


def mapping(value: object) -> Entry:
    return value if isinstance(value, dict) else {}


def messages_in(latest_first: Iterable[Entry], key: str, scope: Scope) -> list[Message]:
    """Oldest first. It reads back only as far as it must.

    The assistant's turns are held until their prompt is reached, and share its fate: a card of
    ours that it relays in its own words can be recognised in no other way.
    """
    kept: list[Message] = []
    replies: list[Message | None] = []
    for entry in latest_first:
        turn = mapping(entry.get("message")) if entry.get("type") == "message" else {}
        role, raw, time = turn.get("role"), _text_of(turn or entry), _time_of(entry, turn)
        if is_our_own(raw):
            if role != "assistant":
                replies.clear()
        elif role == "assistant" and turn.get("model") not in _COPIES:
            replies.append(_message(entry, key, time, spoken(raw)))
        elif role == "user":
            text = spoken(raw)
            origin = mapping(turn.get("provenance")).get("kind", "external_user")
            if origin == "external_user" and not (is_machine_made(raw, text) or is_command(text)):
                kept += _within(scope, [*replies, _message(entry, key, time, text)])
            replies.clear()
        if role == "user" and (len(kept) >= MOST_MESSAGES or (time and time < scope.since)):
            break
    return (kept + _within(scope, replies))[::-1]


def _within(scope: Scope, messages: Iterable[Message | None]) -> list[Message]:
    return [m for m in messages if m and scope.since <= m.time <= scope.until]


def _message(entry: Entry, key: str, time: datetime | None, text: str) -> Message | None:
    if not time or not text:
        return None
    role = entry["message"]["role"]
    return Message(
        id=short_hash(key, time.isoformat(), role, str(entry.get("id") or text)),
        time=time,
        channel="openclaw" if key in (MAIN, "main") else one_line(f"openclaw:{key}", NAME_LENGTH),
        role=role,
        text=text,
    )


def _text_of(turn: Entry) -> str:
    content = turn.get("content")
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (block.get("text") for block in map(mapping, content) if block.get("type") == "text")
    return "\n".join(text for text in texts if isinstance(text, str))


def _time_of(entry: Entry, turn: Entry) -> datetime | None:
    return instant(entry.get("timestamp")) or instant(turn.get("timestamp"))


def instant(stamp: object) -> datetime | None:
    """From ISO 8601, or from seconds or milliseconds since 1970."""
    try:
        if isinstance(stamp, str):
            time = datetime.fromisoformat(stamp)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        if isinstance(stamp, int | float):
            return datetime.fromtimestamp(stamp / 1000 if stamp > 1e11 else stamp, UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return None
