"""Runs some services in this process, with their HTTP routes, until it is told to stop."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
)
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI

from crosspoll_common import operations, requests
from crosspoll_common.cancelling import cancel_insistently
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_common.health import health_routes
from crosspoll_common.log import patiently
from crosspoll_common.resources import Resources, connect
from crosspoll_common.runner import Runner
from crosspoll_common.service import Service

Wiring = Callable[[Resources], AbstractAsyncContextManager[Service[Any]]]

DRAIN_SECONDS = 10


@dataclass(frozen=True)
class Host:
    resources: Resources
    runners: Sequence[Runner[Any]]

    async def ready(self) -> None:
        """Wait until every service has caught up with its own past, or needs an operator."""
        while not all(runner.has_started for runner in self.runners):
            await asyncio.sleep(0.02)


@asynccontextmanager
async def host(
    config: Config, wirings: Sequence[Wiring], listener: socket.socket
) -> AsyncIterator[Host]:
    # Events have no cycles, and a batch of them dies together: looking at them sooner is wasted.
    gc.set_threshold(500_000, 20, 20)
    async with AsyncExitStack() as stack:
        resources = await stack.enter_async_context(connect(config))
        if await patiently(resources.log.is_being_loaded):
            raise Problem("An import or a restore has not finished. Let it, or run it again.")
        await patiently(resources.log.tombstones.catch_up)
        services = [await _wire(wiring, resources, stack) for wiring in wirings]
        runners = [Runner(service, resources) for service in services]
        server = EmbeddedServer(_http_config(resources, runners))
        async with asyncio.TaskGroup() as group:
            draining = [group.create_task(runner.run()) for runner in runners]
            draining.append(group.create_task(server.serve([listener])))
            chores = [
                group.create_task(chore()) for s in services for chore in _chores(s, resources)
            ]
            chores.append(group.create_task(resources.log.tombstones.follow()))
            try:
                yield Host(resources, runners)
            finally:
                resources.closing.set()
                server.should_exit = True
                for runner in runners:
                    runner.stop()
                await asyncio.wait(draining, timeout=DRAIN_SECONDS)
                await cancel_insistently([*chores, *draining])


def listen_on(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = socket.create_server((address, port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise Problem(
            f"Cannot listen on {address}:{port}: {cause}. Choose another --port."
        ) from None
    # Connections inherit it. Without it, each response waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _wire(wiring: Wiring, resources: Resources, stack: AsyncExitStack) -> Service[Any]:
    return await patiently(lambda: stack.enter_async_context(wiring(resources)))


def _chores(service: Service[Any], resources: Resources) -> Iterator[Callable[[], Any]]:
    if service.background:
        yield service.background
    for name, operation in operations.OPERATIONS.items():
        subject = operations.subject(service.rules.name, name)
        work = partial(operation, service.rules, resources)
        yield partial(requests.answer, resources.log.nats, subject, work)


def _http_config(resources: Resources, runners: Sequence[Runner[Any]]) -> uvicorn.Config:
    # No documentation pages: they would load their scripts from somebody's CDN.
    app = FastAPI(title="crosspoll", version=version("crosspoll"), docs_url=None, redoc_url=None)
    app.include_router(health_routes(resources, runners))
    for runner in runners:
        if runner.service.mount:
            runner.service.mount(app)
    return uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=5,
        # Longer than clients and proxies keep one idle, or it may close under their next request.
        timeout_keep_alive=95,
    )


class EmbeddedServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command that owns the process decides what a signal means.
