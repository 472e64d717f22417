from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_knowledge.local import Models
from crosspoll_knowledge.rules import RULES, KnowledgeState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[KnowledgeState]]:
    yield Service(RULES, background=partial(Models(resources.config).serve, resources.log.nats))
