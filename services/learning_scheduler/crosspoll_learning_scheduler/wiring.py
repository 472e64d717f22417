from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_events.envelope import Event
from crosspoll_learning_scheduler.ingestion.worker import Gatherer
from crosspoll_learning_scheduler.machine import Machine
from crosspoll_learning_scheduler.metrics import observe
from crosspoll_learning_scheduler.rules import RULES, SchedulerState
from crosspoll_learning_scheduler.state import ReadingWanted
from crosspoll_llm import Providers
from crosspoll_outside import Outside

DEADLINE_SECONDS = 1_800


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[SchedulerState]]:
    async with aclosing(Providers()) as providers, Outside.open(resources) as outside:
        machine, gatherer = Machine(), Gatherer(resources, providers, outside)

        async def work(user: str, job: Job) -> Event:
            if isinstance(job.request, ReadingWanted):
                return await machine.reading()
            return await gatherer.run(user, job)

        yield Service(RULES, worker=Worker(work, DEADLINE_SECONDS), observe=observe)
