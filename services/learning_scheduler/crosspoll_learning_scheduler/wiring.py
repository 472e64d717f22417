from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_learning_scheduler.ingestion.worker import Gatherer
from crosspoll_learning_scheduler.rules import RULES, SchedulerState
from crosspoll_llm import Providers
from crosspoll_outside import Outside

DEADLINE_SECONDS = 1_800


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[SchedulerState]]:
    async with aclosing(Providers()) as providers, Outside.open(resources) as outside:
        gatherer = Gatherer(resources, providers, outside)
        yield Service(RULES, worker=Worker(gatherer.run, DEADLINE_SECONDS))
