"""What learning has gathered into the knowledge store, and how fresh it is."""

from collections.abc import Sequence
from typing import NamedTuple

import asyncpg

from crosspoll_client.knowledge import Document, LearnedDocuments
from crosspoll_common import clock
from crosspoll_common.sites import site_of
from crosspoll_events.freshness import freshness
from crosspoll_events.knowledge import DocumentsEvicted
from crosspoll_events.settings import LearningSettings
from crosspoll_gateway import documents
from crosspoll_gateway.access import Caller
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import submit

EDITIONS_AN_EVENT = 1_000
_LEARNED = "knowledge.documents_v1 WHERE user_id = $1 AND origin = 'learned'"


class Measure(NamedTuple):
    total: int
    stale: int
    megabytes: float
    most_megabytes: float


async def page(caller: Caller, limit: int, offset: int, named: str | None) -> LearnedDocuments:
    postgres = caller.resources.postgres
    chosen = f"{_LEARNED} AND ($2::text IS NULL OR $2 IN (id, url) OR lower(title) = lower($2))"
    rows = await postgres.fetch(
        f"SELECT * FROM {chosen} ORDER BY held_since DESC, id LIMIT $3 OFFSET $4",
        *(caller.user, named, limit, offset),
    )
    total = await postgres.fetchval(f"SELECT count(*) FROM {chosen}", caller.user, named)
    return LearnedDocuments(total=total, documents=tuple(await described(caller, rows)))


async def described(caller: Caller, rows: Sequence[asyncpg.Record]) -> list[Document]:
    """Any documents. The learned ones get their site, topic and freshness."""
    settings = await _settings(caller)

    def describe(row: asyncpg.Record) -> Document:
        if row["origin"] != "learned":
            return Document.model_validate(dict(row))
        fresh = freshness(row["fresh_since"], clock.now(), row["pack"], settings)
        ageing = {"freshness": fresh, "stale": fresh < settings.stale_below}
        return Document.model_validate({**row, **ageing, "site": site_of(row["publisher"])})

    return [describe(row) for row in rows]


async def measure(caller: Caller) -> Measure:
    settings, now = await _settings(caller), clock.now()
    query = f"SELECT footprint, fresh_since, pack FROM {_LEARNED}"
    rows = await caller.resources.postgres.fetch(query, caller.user)
    stale = sum(
        freshness(since, now, pack, settings) < settings.stale_below for _, since, pack in rows
    )
    return Measure(len(rows), stale, sum(row["footprint"] for row in rows) / 1e6, settings.store_mb)


async def clear(caller: Caller) -> None:
    resources, user = caller.resources, caller.user
    rows = await resources.postgres.fetch(f"SELECT id, edition FROM {_LEARNED}", user)
    # The last goes as a removal. Unlike an eviction, that starts the log's erasure at once.
    evicted = [row["edition"] for row in rows[:-1]]
    for start in range(0, len(evicted), EDITIONS_AN_EVENT):
        editions = tuple(evicted[start : start + EDITIONS_AN_EVENT])
        await submit(resources, user, DocumentsEvicted(editions=editions))
    await documents.remove(caller, *rows[-1:])


async def _settings(caller: Caller) -> LearningSettings:
    return (await settings_of(caller.resources, caller.user)).settings.learning
