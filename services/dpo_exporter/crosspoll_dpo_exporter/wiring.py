from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_dpo_exporter.rules import RULES, ExporterState


@asynccontextmanager
async def service(_: Resources) -> AsyncIterator[Service[ExporterState]]:
    yield Service(RULES)
