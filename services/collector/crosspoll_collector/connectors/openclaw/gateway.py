"""The gateway's history route, which does not depend on how transcripts are stored."""

import asyncio
import re
from collections.abc import Iterator
from urllib.parse import quote

import httpx
from pydantic import SecretStr

from crosspoll_collector.connectors.openclaw.turns import (
    MAIN,
    MOST_MESSAGES,
    UNSEEN,
    Entry,
    Findings,
    Scope,
    entry_from,
    instant,
    mapping,
    messages_in,
)
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Message

PAGE_SIZE = 250
MOST_PAGES = 8

_WRONG_TOKEN = "refuses the token. Give the gateway's token (gateway.auth.token), not the hooks'"
_REFUSALS = {
    401: _WRONG_TOKEN,
    403: _WRONG_TOKEN,
    404: "has no such conversation. Send it a message first, or name yours with sessions=KEY",
    409: "has not migrated its transcripts yet. Run `openclaw doctor --fix` there",
    429: "says it is asked too often. Try again later",
    503: "is not ready. Try again later",
}


def address_of(text: str) -> str:
    """OpenClaw shows its address as ws://, and serves HTTP on the same port."""
    try:
        url = httpx.URL(re.sub("^ws", "http", text))
        if url.scheme in {"http", "https"} and url.host and 0 <= (url.port or 0) < 2**16:
            return str(url.copy_with(userinfo=b"", query=None, fragment=None)).rstrip("/")
    except (httpx.InvalidURL, ValueError):
        pass
    raise ValueError("give the gateway's address, such as http://127.0.0.1:18789")


async def read(web: httpx.AsyncClient, url: str, token: SecretStr, scope: Scope) -> Findings:
    found = Findings()
    for key in scope.keys or (MAIN,):
        history = httpx.URL(f"{url}/sessions/{quote(key, safe='')}/history")
        found.messages += await _conversation(web, history, token, key, scope)
    return found


async def _conversation(
    web: httpx.AsyncClient, history: httpx.URL, token: SecretStr, key: str, scope: Scope
) -> list[Message]:
    """The first page is the latest, and each is in order within itself."""
    entries: list[Entry] = []
    cursors: list[str] = []
    while True:
        query = {"limit": str(PAGE_SIZE)} | ({"cursor": cursors[-1]} if cursors else {})
        items, cursor = await _page(web, history.copy_with(params=query), token)
        entries += (entry for item in reversed(items) for entry in _entries(mapping(item)))
        known = [*entries, UNSEEN] if cursor else entries
        messages = await asyncio.to_thread(messages_in, known, key, scope)
        oldest = instant(entries[-1].get("timestamp")) if entries else None
        enough = len(messages) >= MOST_MESSAGES or (oldest and oldest < scope.since)
        if enough or not cursor or cursor in cursors or len(cursors) + 1 == MOST_PAGES:
            return messages
        cursors.append(cursor)


async def _page(
    web: httpx.AsyncClient, url: httpx.URL, token: SecretStr
) -> tuple[list[object], str]:
    bearer = f"Bearer {token.get_secret_value()}"
    response = await web.get(url, headers={"Authorization": bearer, "Accept": "application/json"})
    if (status := response.status_code) != 200:
        reason = _REFUSALS.get(status, "did not send the history. Check the url")
        raise Problem(f"OpenClaw at {url.host} {reason} (HTTP {status}).")
    page = await asyncio.to_thread(entry_from, response.content) or {}
    items = page.get("messages", page.get("items"))
    if not isinstance(items, list):
        raise Problem(
            f"{url.host} did not answer with OpenClaw's history. "
            "Check the url, and update OpenClaw if it is old."
        )
    return items, str(page.get("nextCursor") or "") if page.get("hasMore") else ""


def _entries(item: Entry) -> Iterator[Entry]:
    """The gateway sends the inner message, with what is left of its entry under `__openclaw`."""
    if "message" in item:
        yield {"type": "message", **item}
        return
    outer = mapping(item.get("__openclaw"))
    yield {
        "type": "message",
        "id": outer.get("id") or item.get("id"),
        "timestamp": outer.get("recordTimestampMs") or item.get("timestamp"),
        "message": item,
    }
    if outer.get("turnBoundary"):  # Here the gateway hid the prompt of a heartbeat.
        yield UNSEEN
