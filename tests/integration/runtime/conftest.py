from dataclasses import replace

import asyncpg
import pytest

from crosspoll_common import operations
from crosspoll_common.service import Service, Worker
from tests.support.diary.rules import RULES, Diary, Echoed, ErrandRun, Noted
from tests.support.servers import eventually, logged, running, tell


class World:
    """The diary service on real servers."""

    def __init__(self, resources):
        self.resources, self.log, self.postgres = resources, resources.log, resources.postgres
        self.errands_started = []

    async def errand(self, user, job):
        return ErrandRun(text=job.request.text)

    def running(self, instance="one", rules=RULES):
        async def run(user, job):
            self.errands_started.append(job.key)
            return await self.errand(user, job)

        config = self.resources.config.model_copy(update={"instance": instance})
        service = Service(rules, worker=Worker(run, deadline_seconds=1))
        return running(service, replace(self.resources, config=config))

    async def note(self, text, user="ana", **more):
        return await tell(self.resources, user, Noted(text=text, **more))

    async def lines(self, user="ana"):
        query = "SELECT state FROM diary.states WHERE user_id = $1"
        try:
            state = await self.postgres.fetchval(query, user)
        except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
            return []
        return Diary.model_validate_json(state).lines if state else []

    async def until(self, line, user="ana"):
        async def has_it():
            return line in (lines := await self.lines(user)) and lines

        return await eventually(has_it)

    async def echoes(self, user="ana"):
        return [event.data.text for event in await logged(self.resources, Echoed, user=user)]

    async def until_echoed(self, text, user="ana"):
        async def has_it():
            return text in (echoes := await self.echoes(user)) and echoes

        return await eventually(has_it)

    async def parked(self):
        return await eventually(lambda: self.postgres.fetchrow("SELECT * FROM diary.parked_v1"))

    async def verify(self):
        return [report async for report in operations.verify(RULES, self.resources)][-1]

    async def rebuild(self):
        return [report async for report in operations.rebuild(RULES, self.resources)]


@pytest.fixture
def world(resources, diary_events):
    return World(resources)
