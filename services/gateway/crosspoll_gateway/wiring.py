from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI

from crosspoll_common.deliveries import CURSORS
from crosspoll_common.log import ensure_bucket
from crosspoll_common.resources import Resources
from crosspoll_common.service import Service
from crosspoll_gateway import accounts, retention
from crosspoll_gateway.http import BodyLimit, explain_errors
from crosspoll_gateway.routes import (
    cards,
    deliveries,
    events,
    learned,
    model,
    observations,
    operating,
    settings,
    sources,
)
from crosspoll_gateway.rules import RULES, GatewayState


@asynccontextmanager
async def service(resources: Resources) -> AsyncIterator[Service[GatewayState]]:
    replicas = resources.config.nats_replicas
    cursors = await ensure_bucket(resources.log.jetstream, CURSORS, replicas)
    await accounts.add_user(resources, accounts.OWNER, operator=True)
    await accounts.follow_defaults(resources)

    def mount(app: FastAPI) -> None:
        app.state.resources, app.state.cursors = resources, cursors
        app.add_middleware(BodyLimit)
        explain_errors(app)
        for part in (
            cards,
            deliveries,
            sources,
            observations,
            learned,
            model,
            settings,
            events,
            operating,
        ):
            app.include_router(part.routes, prefix="/v1")

    yield Service(RULES, mount=mount, background=partial(retention.run_daily, resources))
