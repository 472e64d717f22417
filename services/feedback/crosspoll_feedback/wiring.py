from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_feedback.rules import RULES, FeedbackState


@asynccontextmanager
async def service(_: Resources) -> AsyncIterator[Service[FeedbackState]]:
    yield Service(RULES)
