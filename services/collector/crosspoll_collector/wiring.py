from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from crosspoll_collector import metrics
from crosspoll_collector.rules import RULES
from crosspoll_collector.state import CollectorState
from crosspoll_collector.watcher import watch_files
from crosspoll_collector.worker import PATIENCE_SECONDS, SourceReader
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service, Worker
from crosspoll_common.web import Web


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[CollectorState]]:
    async with aclosing(Web()) as web:
        yield Service(
            RULES,
            worker=Worker(SourceReader(resources, web).run, PATIENCE_SECONDS + 5),
            observe=metrics.observe,
            measure=partial(metrics.measure, resources.postgres),
            background=partial(watch_files, resources) if resources.config.local_files else None,
        )
