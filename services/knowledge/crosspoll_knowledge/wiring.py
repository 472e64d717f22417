import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.evidence import KNOWLEDGE_SUBJECT, EvidenceWanted, Found
from crosspoll_events.knowledge import HOLDINGS_SUBJECT, HoldingsWanted
from crosspoll_events.trust import TRUST_SUBJECT, TrustWanted
from crosspoll_knowledge import metrics
from crosspoll_knowledge.evicting import choose_evictions
from crosspoll_knowledge.holdings import holdings
from crosspoll_knowledge.indexing import DEADLINE_SECONDS, Indexer
from crosspoll_knowledge.local import Models
from crosspoll_knowledge.reading import Reader
from crosspoll_knowledge.room import Turn
from crosspoll_knowledge.rules import RULES, KnowledgeState
from crosspoll_knowledge.search import search
from crosspoll_knowledge.trust.lookup import trust_in
from crosspoll_knowledge.upkeep import Upkeep
from crosspoll_outside import Outside


@asynccontextmanager
async def service(
    resources: Resources, models: Models | None = None
) -> AsyncIterator[Service[KnowledgeState]]:
    client, local = resources.log.nats, models or Models(resources.config)
    upkeep = Upkeep(resources, local)

    def observe(event: Envelope) -> None:
        upkeep.observe(event)
        metrics.observe(event)

    async def find(wanted: EvidenceWanted) -> Found:
        with metrics.SEARCH_SECONDS.time():
            return await search(resources.postgres, local, wanted)

    async def background() -> None:
        recall = partial(trust_in, resources.postgres)
        held = partial(holdings, resources.postgres)
        async with asyncio.TaskGroup() as group:
            group.create_task(local.serve(client))
            group.create_task(serve(client, KNOWLEDGE_SUBJECT, EvidenceWanted, find))
            group.create_task(serve(client, TRUST_SUBJECT, TrustWanted, recall))
            group.create_task(serve(client, HOLDINGS_SUBJECT, HoldingsWanted, held))
            group.create_task(upkeep.run())

    async with Outside.open(resources) as outside:
        indexer = Indexer(resources, Reader(resources, outside), local)

        async def work(user: str, job: Job) -> Event:
            if isinstance(job.request, Turn):
                return await choose_evictions(resources.postgres, user, job.request)
            return await indexer.run(user, job)

        yield Service(
            RULES,
            worker=Worker(work, DEADLINE_SECONDS),
            observe=observe,
            measure=partial(metrics.measure, resources.postgres),
            background=background,
        )
