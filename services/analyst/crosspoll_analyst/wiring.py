from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from crosspoll_analyst import metrics
from crosspoll_analyst.evolution.worker import Coach
from crosspoll_analyst.experience.worker import Student
from crosspoll_analyst.rules import RULES
from crosspoll_analyst.simulations.worker import Simulator
from crosspoll_analyst.state import AnalystState
from crosspoll_analyst.worker import Analyst
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_llm import Providers
from crosspoll_outside import Outside

# Every step has a shorter deadline of its own. This one is for a step that ignores it.
DEADLINE_SECONDS = 1_800


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[AnalystState]]:
    async with aclosing(Providers()) as providers, Outside.open(resources) as outside:
        analyst = Analyst(
            resources,
            providers,
            outside,
            Simulator(resources, providers),
            Student(resources, providers),
            Coach(resources, providers),
        )
        yield Service(RULES, worker=Worker(analyst.run, DEADLINE_SECONDS), observe=metrics.observe)
