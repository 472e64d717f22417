"""Gives a vector to each passage that lacks the present model's, and keeps the indexes of them."""

import asyncio
from contextlib import suppress

import structlog

from crosspoll_common import clock
from crosspoll_common.failures import describe
from crosspoll_common.local_models import LocalModels
from crosspoll_common.resources import Resources
from crosspoll_common.tombstones import Erased
from crosspoll_events.envelope import Envelope, new_input
from crosspoll_events.knowledge import DocumentIndexed, NoteKept, PassagesEmbedded
from crosspoll_knowledge.indexing import PASSAGES_AN_EVENT
from crosspoll_knowledge.projection import in_context
from crosspoll_knowledge.vectors import ensure_index

logger = structlog.get_logger()

FIRST_LOOK_SECONDS = 15
LOOK_EVERY_SECONDS = 300
REST_SECONDS = 2

# Two ranges, which the index can serve. A parked user's rows would not take in the new vectors.
_BEHIND = """
    SELECT user_id, edition, array_agg(place ORDER BY place) FROM knowledge.passages
    WHERE (model < $1 OR model > $1) AND user_id IN (
        SELECT user_id FROM knowledge.states WHERE standing = 'active' AND parked IS NULL
    )
    GROUP BY user_id, edition
"""


class Upkeep:
    def __init__(self, resources: Resources, models: LocalModels) -> None:
        self._resources, self._models = resources, models
        self._needed = asyncio.Event()

    def observe(self, event: Envelope) -> None:
        if isinstance(event.data, NoteKept | DocumentIndexed):
            self._needed.set()

    async def run(self) -> None:
        pause = FIRST_LOOK_SECONDS
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._needed.wait()
            self._needed.clear()
            try:
                await self.catch_up()
            except Exception as error:  # The model cannot be had, or a server is down.
                logger.info("embedding put off", why=describe(error))
            await asyncio.sleep(REST_SECONDS)
            pause = LOOK_EVERY_SECONDS

    async def catch_up(self) -> None:
        pool, model = self._resources.postgres, self._resources.config.embedding_model
        for user, edition, places in await pool.fetch(_BEHIND, model):
            with suppress(Erased):
                for first in range(0, len(places), PASSAGES_AN_EVENT):
                    await self._embed(user, edition, places[first : first + PASSAGES_AN_EVENT])
        await ensure_index(pool, model, "own")
        await ensure_index(pool, model, "learned")

    async def _embed(self, user: str, edition: str, places: list[int]) -> None:
        resources = self._resources
        rows = await resources.postgres.fetch(
            """
            SELECT place, context, text FROM knowledge.passages
            WHERE user_id = $1 AND edition = $2 AND place = ANY($3) AND model <> $4
            """,
            *(user, edition, places, resources.config.embedding_model),
        )
        if not rows:  # It has been removed, or another replica got there first.
            return
        texts = [in_context(row["context"], row["text"]) for row in rows]
        embedded = PassagesEmbedded(
            edition=edition,
            places=tuple(row["place"] for row in rows),
            embeddings=tuple(await self._models.embed(texts)),
        )
        await resources.log.append(
            new_input(embedded, user=user, time=clock.now(), source="knowledge")
        )
