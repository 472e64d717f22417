"""Trains a routine model afresh from the stored activities, off the ordered path."""

import asyncio
import threading

from crosspoll_common.database import Pool
from crosspoll_events.activities import Activity
from crosspoll_events.routines import RoutinesRelearned
from crosspoll_predictor.habits import MOST_ACTIVITIES, Relearning

QUIET_SECONDS = 0.5
"""An import comes in batches, each of which replaces the job."""

# As text, which takes less memory than a dict.
_LATEST = """
    SELECT activity::text FROM predictor.activities
    WHERE user_id = $1
      AND happened_at > (SELECT max(happened_at) FROM predictor.activities WHERE user_id = $1)
                        - $3 * interval '24 hours'
    ORDER BY happened_at DESC, id LIMIT $2
"""


class Relearner:
    def __init__(self, postgres: Pool) -> None:
        self._postgres = postgres
        self._turn = asyncio.Lock()

    async def run(self, user: str, job: Relearning) -> RoutinesRelearned:
        await asyncio.sleep(QUIET_SECONDS)
        async with self._turn:
            rows = await self._postgres.fetch(_LATEST, user, MOST_ACTIVITIES, job.days)
            activities = (Activity.model_validate_json(row["activity"]) for row in reversed(rows))
            abandoned = threading.Event()
            try:
                return await asyncio.to_thread(job.on, activities, abandoned.is_set)
            finally:  # Or the thread would hold up the next job, and the end of the process.
                abandoned.set()
