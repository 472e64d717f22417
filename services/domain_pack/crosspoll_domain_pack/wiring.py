import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

from nats.aio.client import Client

from crosspoll_common.local_models import ModelsOverNats
from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_domain_pack import metrics
from crosspoll_domain_pack.markets import Markets, worker
from crosspoll_domain_pack.registry import Registry, enabled
from crosspoll_domain_pack.rules import RULES, DomainPackState
from crosspoll_domain_pack.tools import Tools
from crosspoll_events.packs import (
    DETECT_SUBJECT,
    RESEARCH_SUBJECT,
    VERIFY_SUBJECT,
    DomainWanted,
    PackResearchWanted,
    PackReviewWanted,
)
from crosspoll_outside import Outside


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[DomainPackState]]:
    config, client = resources.config, resources.log.nats
    async with Outside.open(resources) as outside:
        markets = Markets(outside, resources)
        tools = Tools(config, ModelsOverNats(client), markets, partial(outside.search, "newsapi"))
        with closing(Registry(enabled(config.packs), tools)) as registry:
            yield Service(
                RULES,
                worker=worker(resources, markets),
                observe=metrics.observe,
                background=partial(_answer_look_ups, client, registry),
            )


async def _answer_look_ups(client: Client, registry: Registry) -> None:
    async with asyncio.TaskGroup() as group:
        group.create_task(serve(client, DETECT_SUBJECT, DomainWanted, registry.detect))
        group.create_task(serve(client, RESEARCH_SUBJECT, PackResearchWanted, registry.research))
        group.create_task(serve(client, VERIFY_SUBJECT, PackReviewWanted, registry.verify))
