from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_domain_pack.rules import RULES, DomainPackState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[DomainPackState]]:
    yield Service(RULES)
