"""What a person's store holds, and how fresh it is."""

from datetime import datetime
from math import log2

import asyncpg

from crosspoll_common import clock
from crosspoll_common.database import Pool
from crosspoll_events.freshness import freshness, half_life
from crosspoll_events.knowledge import Holding, Holdings, HoldingsWanted
from crosspoll_events.packs import FINANCE, GENERAL
from crosspoll_events.settings import LearningSettings
from crosspoll_knowledge.projection import SETTINGS


async def holdings(pool: Pool, wanted: HoldingsWanted) -> Holdings:
    user, now, settings = wanted.user, clock.now(), await settings_of(pool, wanted.user)
    held = await pool.fetch(
        """
        SELECT *, ARRAY(
            SELECT text FROM knowledge.passages
            WHERE $4 AND d.origin = 'learned' AND (user_id, edition) = ($1, d.edition)
            ORDER BY place
        ) AS texts
        FROM knowledge.documents_v1 AS d
        WHERE user_id = $1 AND kind = 'document' AND (url = ANY($2) OR digest = ANY($3))
        """,
        *(user, wanted.urls, wanted.page_digests, wanted.with_passages),
    )
    age = half_lives_since("fresh_since", settings, now="$2")
    stale = await pool.fetch(
        f"""
        SELECT * FROM knowledge.documents_v1
        WHERE user_id = $1 AND summary_kind = 'web' AND {age} > $3
        ORDER BY {age} DESC, id LIMIT $4
        """,
        *(user, now, -log2(settings.stale_below), max(0, wanted.stalest)),
    )
    return Holdings(
        held=tuple(_holding(row, now, settings) for row in held),
        stale=tuple(_holding(row, now, settings) for row in stale),
    )


async def settings_of(pool: Pool, user: str) -> LearningSettings:
    """Only those that the table has are the person's."""
    query = f"SELECT {', '.join(SETTINGS.columns)} FROM knowledge.settings WHERE user_id = $1"
    return LearningSettings.model_validate(dict(await pool.fetchrow(query, user) or {}))


def freshness_of(
    document: asyncpg.Record, now: datetime, settings: LearningSettings
) -> float | None:
    since = document["fresh_since"]
    return freshness(since, now, document["pack"], settings) if since else None


def half_lives_since(then: str, settings: LearningSettings, *, now: str) -> str:
    """SQL for a document's age, given SQL for the two times."""
    finance, general = (half_life(pack, settings).total_seconds() for pack in (FINANCE, GENERAL))
    seconds = f"CASE pack WHEN '{FINANCE}' THEN {finance} ELSE {general} END"
    return f"date_part('epoch', {now}::timestamptz - {then}) / {seconds}"


def _holding(document: asyncpg.Record, now: datetime, settings: LearningSettings) -> Holding:
    return Holding(
        document_id=document["id"],
        edition=document["edition"],
        origin=document["origin"],
        url=document["url"],
        title=document["title"],
        page_digest=document["digest"],
        pack=document["pack"] or GENERAL,
        topic=document["topic"],
        local_only=document["local_only"],
        freshness=freshness_of(document, now, settings),
        passages=document.get("texts", ()),
    )
