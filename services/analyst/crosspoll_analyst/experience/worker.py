from dataclasses import dataclass

from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_events.envelope import Event
from crosspoll_llm import Providers


@dataclass(frozen=True)
class Student:
    resources: Resources
    providers: Providers

    async def run(self, user: str, job: Job) -> Event:
        raise NotImplementedError
