"""Trains a routine model afresh from the stored activities, off the ordered path."""

import asyncio

from crosspoll_common.database import Pool
from crosspoll_events.activities import Activity
from crosspoll_events.routines import RoutinesRelearned
from crosspoll_predictor.habits import MOST_ACTIVITIES, Relearning

# An import comes in batches, each of which replaces the job. A thread cannot be called back.
QUIET_SECONDS = 0.5

_LATEST = """
    SELECT activity FROM predictor.activities WHERE user_id = $1
    ORDER BY happened_at DESC, id LIMIT $2
"""


class Relearner:
    def __init__(self, postgres: Pool) -> None:
        self._postgres = postgres
        self._turn = asyncio.Lock()  # More threads would only take more from the event loop.

    async def run(self, user: str, job: Relearning) -> RoutinesRelearned:
        await asyncio.sleep(QUIET_SECONDS)
        async with self._turn:
            rows = await self._postgres.fetch(_LATEST, user, MOST_ACTIVITIES)
            activities = (Activity.model_validate(row["activity"]) for row in reversed(rows))
            return await asyncio.to_thread(job.on, activities)
