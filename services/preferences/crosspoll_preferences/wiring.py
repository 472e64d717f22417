from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_llm import Providers
from crosspoll_preferences import metrics
from crosspoll_preferences.rules import RULES
from crosspoll_preferences.state import PreferencesState
from crosspoll_preferences.worker import distill

# Every step has a shorter deadline of its own. This one is for a step that ignores it.
DEADLINE_SECONDS = 1_800


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[PreferencesState]]:
    async with aclosing(Providers()) as providers:
        work = partial(distill, resources.log, providers)
        yield Service(RULES, worker=Worker(work, DEADLINE_SECONDS), observe=metrics.observe)
