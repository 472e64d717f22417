"""What earlier runs left in the scheduler's tables."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from crosspoll_common.resources import Resources
from crosspoll_events.interests import Followed, followed
from crosspoll_events.settings import LearningSettings
from crosspoll_learning_scheduler.ingestion.sketches import Sketch

SKETCHES_COMPARED = 3_000


@dataclass(frozen=True)
class Seen:
    time: datetime
    sketch: Sketch
    wording: str | None = None


@dataclass(frozen=True)
class Memory:
    resources: Resources
    user: str

    async def interests(self, settings: LearningSettings, now: datetime) -> list[Followed]:
        rows = await self.resources.postgres.fetch(
            "SELECT * FROM learning_scheduler.interests_v1 WHERE user_id = $1", self.user
        )
        topic_id = partial(self.resources.secrets.name, self.user, "topic")
        return followed(map(dict, rows), settings, now, topic_id)

    async def last_turns(self) -> dict[str, datetime]:
        return await self._times("interest_turns")

    async def missed(self) -> dict[str, datetime]:
        return await self._times("missed_pages")

    async def seen(self, document_ids: Collection[str]) -> dict[str, Seen]:
        rows = await self.resources.postgres.fetch(
            "SELECT * FROM learning_scheduler.seen_pages WHERE user_id = $1 AND id = ANY($2)",
            *(self.user, list(document_ids)),
        )
        return {row["id"]: Seen(row["time"], tuple(row["sketch"]), row["wording"]) for row in rows}

    async def sketches(self) -> list[Sketch]:
        """Of the latest pages that were kept, whether or not they still are."""
        rows = await self.resources.postgres.fetch(
            """
            SELECT sketch FROM learning_scheduler.seen_pages
            WHERE user_id = $1 AND sketch <> '{}' ORDER BY time DESC LIMIT $2
            """,
            *(self.user, SKETCHES_COMPARED),
        )
        return [tuple(row["sketch"]) for row in rows]

    async def _times(self, table: str) -> dict[str, datetime]:
        query = f"SELECT id, time FROM learning_scheduler.{table} WHERE user_id = $1"
        return {r["id"]: r["time"] for r in await self.resources.postgres.fetch(query, self.user)}
