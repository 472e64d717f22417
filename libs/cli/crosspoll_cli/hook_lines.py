"""Reads hooks as JSON lines, however they were saved."""

import json
import re
from collections.abc import Iterator
from typing import IO

from crosspoll_cli.arguments import validated
from crosspoll_client import HookReport
from crosspoll_collector.readers.encoding import decode, narrow
from crosspoll_common.errors import Problem

MOST_BYTES = 32 * 2**20
EXAMPLE = (
    '{"event": "post_command", "plugin": "mail", "command": "triage", '
    '"time": "2026-03-17T09:30:00Z", "outcome": "success"}'
)

_SPACE = re.compile(r"\s*")


def read_hooks(file: IO[bytes]) -> list[HookReport]:
    """All of them or none, so that a mistake can be mended and the whole sent again."""
    if len(content := file.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise Problem(f"That is over {MOST_BYTES // 2**20} MB. Send it in parts.")
    text, hooks = decode(narrow(content)), []
    for start, value in _values(text):
        try:
            if not isinstance(value, dict):
                raise Problem(f"it is not an object such as {EXAMPLE}.")
            hooks.append(validated(HookReport, **{_field(k): v for k, v in value.items()}))
        except Problem as problem:
            raise _refusal(text, start, str(problem)) from None
    return hooks


def _values(text: str) -> Iterator[tuple[int, object]]:
    """Each with its place. An object may span lines, and a list stands for its items."""
    decoder, end = json.JSONDecoder(), 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise _refusal(text, start, f"it is not JSON such as {EXAMPLE}.") from None
        yield from ((start, each) for each in (value if isinstance(value, list) else [value]))


def _field(key: str) -> str:
    return key.strip().lower().replace("localonly", "local_only")


def _refusal(text: str, at: int, why: str) -> Problem:
    line = text.count("\n", 0, at) + 1
    return Problem(f"Line {line}: {why} Nothing was sent.")
