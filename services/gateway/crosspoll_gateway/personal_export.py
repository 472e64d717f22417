"""All that is held about one person, as JSON lines. docs/people.md describes them."""

import base64
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from crosspoll_common import clock
from crosspoll_common.documents import digest_of
from crosspoll_common.exports import as_line, exported
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_events.accounts import TokenIssued, TokenRevoked
from crosspoll_events.settings_text import describe
from crosspoll_events.subjects import event_filter
from crosspoll_gateway import people
from crosspoll_gateway.accounts import settings_of

FORMAT = 1

# Whatever a service publishes about users is included, so a new service needs no change here.
_VIEWS = r"""
    SELECT table_schema, table_name FROM information_schema.columns
    WHERE table_schema = ANY($1) AND table_name LIKE '%\_v1' AND column_name = 'user_id'
      AND table_name <> ALL($2)
    ORDER BY table_name
"""
# The runtime's bookkeeping, and copies of events that are large and no more readable.
_LEFT_OUT = ("positions_v1", "parked_v1", "frames_v1", "visits_v1", "answered_cards_v1")
_COLUMNS_LEFT_OUT = ("user_id", "words")  # The latter is a search index.

Line = dict[str, Any]


async def export_lines(resources: Resources, user: str) -> AsyncGenerator[bytes, None]:
    yield as_line({"crosspollExport": FORMAT, "user": user, "madeAt": clock.now().isoformat()})
    counts = Counter(rows=0, events=0, uploads=0)
    for part, lines in (("rows", _rows), ("events", _events), ("uploads", _uploads)):
        async for some in lines(resources, user):
            counts[part] += len(some)
            yield resources.secrets.redact(b"\n".join(map(as_line, some)), user)
    yield as_line({"end": counts})


async def _rows(resources: Resources, user: str) -> AsyncIterator[list[Line]]:
    settings = describe((await settings_of(resources, user)).settings)
    yield [{"view": "settings", "row": settings}]
    tokens = await people.tokens_of(resources, user)
    yield [{"view": "tokens", "row": t.model_dump(mode="json", by_alias=False)} for t in tokens]
    for schema, view in await resources.postgres.fetch(_VIEWS, SERVICES, _LEFT_OUT):
        query = f"SELECT to_jsonb(held) - $2::text[] FROM {schema}.{view} held WHERE user_id = $1"
        rows = await resources.postgres.fetch(query, user, _COLUMNS_LEFT_OUT)
        yield [{"view": view.removesuffix("_v1"), "row": row} for (row,) in rows]


async def _events(resources: Resources, user: str) -> AsyncIterator[list[Line]]:
    log = resources.log
    async for records in log.read([event_filter(user=user)], 0, await log.last_sequence()):
        yield [{"event": _without_credentials(exported(record))} for record in records]


async def _uploads(resources: Resources, user: str) -> AsyncIterator[list[Line]]:
    async for _, kind, content in resources.documents.all(user):
        encoded = base64.b64encode(content).decode()
        yield [{"upload": {"kind": kind, "sha256": digest_of(content), "content": encoded}}]


def _without_credentials(event: Line) -> Line:
    """A token's details can hold a secret of its device's."""
    if event["type"] in (TokenIssued.name, TokenRevoked.name) and "data" in event:
        data = event["data"]
        data.pop("details", None)
        data["tokenId"] = people.short_id(data.pop("tokenHash", ""))
    return event
