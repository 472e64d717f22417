import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from crosspoll_common.deliveries import CURSORS
from crosspoll_common.log import ensure_bucket
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_gateway import accounts, deletion, devices, erasure, oidc, retention, web
from crosspoll_gateway.folders import watching
from crosspoll_gateway.http import BodyLimit, explain_errors
from crosspoll_gateway.metrics import Measured
from crosspoll_gateway.routes import ROUTES
from crosspoll_gateway.rules import RULES, GatewayState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[GatewayState]]:
    sign_in = oidc.configured(resources)
    replicas = resources.config.nats_replicas
    cursors = await ensure_bucket(resources.log.jetstream, CURSORS, replicas)
    await accounts.add_user(resources, accounts.OWNER, operator=True)
    await accounts.follow_defaults(resources)

    def mount(app: FastAPI) -> None:
        app.state.resources, app.state.cursors = resources, cursors
        app.state.oidc = sign_in
        app.add_middleware(BodyLimit)
        app.add_middleware(Measured)
        explain_errors(app)
        for routes in ROUTES:
            app.include_router(routes, prefix="/v1")
        web.mount(app)

    async def background() -> None:
        async with asyncio.TaskGroup() as group:
            for chore in (
                retention.run_daily,
                deletion.sweep_for_ever,
                erasure.sweep_for_ever,
                devices.attend,
                watching.watch_for_ever,
            ):
                group.create_task(chore(resources))

    yield Service(RULES, mount=mount, background=background)
