import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from crosspoll_common.lookups import serve
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Service, Worker
from crosspoll_common.web import Web
from crosspoll_events.actions import EXECUTORS_SUBJECT, ExecutorsWanted
from crosspoll_events.envelope import Event
from crosspoll_router.acting import Execution
from crosspoll_router.channels.pusher import Pusher
from crosspoll_router.metrics import observe
from crosspoll_router.pushes import Push
from crosspoll_router.rules import RULES
from crosspoll_router.running import ActionRunner, list_executors
from crosspoll_router.sending import send
from crosspoll_router.state import RouterState

SEND_SECONDS = 20
DEADLINE_SECONDS = 90


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[RouterState]]:
    async with aclosing(Web()) as web:
        pusher, runner = Pusher(resources, web), ActionRunner(resources, web)

        async def work(user: str, job: Job) -> Event:
            match job.request:
                case Push() as push:
                    return await pusher.push(user, push)
                case Execution() as execution:
                    return await runner.run(user, job.origin, execution)
            async with asyncio.timeout(SEND_SECONDS):
                return await send(resources.deliveries, user, job)

        async def background() -> None:
            listing = serve(resources.log.nats, EXECUTORS_SUBJECT, ExecutorsWanted, list_executors)
            await asyncio.gather(listing, pusher.attend())

        yield Service(
            RULES, worker=Worker(work, DEADLINE_SECONDS), observe=observe, background=background
        )
