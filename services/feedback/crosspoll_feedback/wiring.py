import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_events.envelope import Event
from crosspoll_feedback import metrics
from crosspoll_feedback.refitting import MOST_OUTCOMES, Refit
from crosspoll_feedback.rules import RULES, FeedbackState

DEADLINE_SECONDS = 300

_LATEST_OUTCOMES = """
    SELECT terms, kind, evidence FROM feedback.feedback
    WHERE user_id = $1 AND tests_confidence ORDER BY time DESC, id LIMIT $2
"""


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[FeedbackState]]:
    turn = asyncio.Lock()  # Several threads at once would crowd out the loop.

    async def refit(user: str, job: Job) -> Event:
        assert isinstance(job.request, Refit)
        async with turn:
            rows = await resources.postgres.fetch(_LATEST_OUTCOMES, user, MOST_OUTCOMES)
            return await asyncio.to_thread(job.request.on, [dict(row) for row in reversed(rows)])

    yield Service(RULES, worker=Worker(refit, DEADLINE_SECONDS), observe=metrics.observe)
