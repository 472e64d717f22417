from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_analyst.rules import RULES, AnalystState
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[AnalystState]]:
    yield Service(RULES)
