"""Trains a routine model afresh from the stored activities, off the ordered path."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from crosspoll_common.database import Pool
from crosspoll_events.activities import Activity
from crosspoll_events.routines import RoutinesRelearned
from crosspoll_predictor.habits import MOST_ACTIVITIES, Relearning

# An import comes in batches, each of which replaces the job. A thread cannot be called back, so
# the more it would have to do, the longer it waits for another batch.
QUIET_SECONDS = 0.5
LONGEST_QUIET_SECONDS = 5
ACTIVITIES_A_QUIET_SECOND = 1_000

_COUNT = "SELECT count(*) FROM predictor.activities WHERE user_id = $1"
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
        # One, or the thread of a job that was replaced would run beside the next one's.
        self._thread = ThreadPoolExecutor(max_workers=1)

    async def run(self, user: str, job: Relearning) -> RoutinesRelearned:
        await asyncio.sleep(QUIET_SECONDS)
        stored = await self._postgres.fetchval(_COUNT, user)
        await asyncio.sleep(min(stored // ACTIVITIES_A_QUIET_SECOND, LONGEST_QUIET_SECONDS))
        async with self._turn:
            rows = await self._postgres.fetch(_LATEST, user, MOST_ACTIVITIES, job.days)
            activities = (Activity.model_validate_json(row["activity"]) for row in reversed(rows))
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, job.on, activities)
