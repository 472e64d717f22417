"""Takes a simulation's next step, or answers a message about its report."""

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event
from crosspoll_llm import Providers


class Simulator:
    def __init__(self, resources: Resources, providers: Providers) -> None:
        self._resources, self._providers = resources, providers

    async def run(self, user: str, job: Job) -> Event:
        raise NotImplementedError
