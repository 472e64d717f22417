from dataclasses import dataclass

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event
from crosspoll_llm import Providers
from crosspoll_outside import Outside


@dataclass(frozen=True)
class Gatherer:
    resources: Resources
    providers: Providers
    outside: Outside

    async def run(self, user: str, job: Job) -> Event:
        raise NotImplementedError
