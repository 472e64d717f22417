import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from crosspoll_collector import metrics
from crosspoll_collector.recalling import recall
from crosspoll_collector.rules import RULES
from crosspoll_collector.state import CollectorState
from crosspoll_collector.watcher import watch_files
from crosspoll_collector.worker import PATIENCE_SECONDS, SourceReader
from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_common.web import Web
from crosspoll_events.evidence import CONVERSATIONS_SUBJECT, EvidenceWanted


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[CollectorState]]:
    async def background() -> None:
        nats, search = resources.log.nats, partial(recall, resources.postgres)
        async with asyncio.TaskGroup() as group:
            group.create_task(serve(nats, CONVERSATIONS_SUBJECT, EvidenceWanted, search))
            if resources.config.local_files:
                group.create_task(watch_files(resources))

    async with aclosing(Web()) as web:
        yield Service(
            RULES,
            worker=Worker(SourceReader(resources, web).run, PATIENCE_SECONDS + 5),
            observe=metrics.observe,
            measure=partial(metrics.measure, resources.postgres),
            background=background,
        )
