from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_router.metrics import observe
from crosspoll_router.rules import RULES
from crosspoll_router.sending import send
from crosspoll_router.state import RouterState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[RouterState]]:
    worker = Worker(partial(send, resources.deliveries), deadline_seconds=20)
    yield Service(RULES, worker=worker, observe=observe)
