"""The health checks and `/metrics`, which every process serves."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from crosspoll_common import metrics, providers
from crosspoll_common.log import EVENTS
from crosspoll_common.resources import Resources
from crosspoll_common.runner import Runner
from crosspoll_common.service import Service

PROBE_SECONDS = 2


def health_routes(resources: Resources, runners: Sequence[Runner[Any]]) -> APIRouter:
    routes = APIRouter(tags=["health"])

    @routes.get("/health")
    async def health() -> JSONResponse:
        """Whether the process is alive. An outage is no reason to restart it."""
        return _report(
            {"process": "its NATS client has closed" if resources.log.nats.is_closed else None}
        )

    @routes.get("/health/ready")
    async def readiness() -> JSONResponse:
        """Whether each service here has caught up. A later outage leaves the API in service."""
        if resources.closing.is_set():
            return _report({"process": "shutting down"})
        return _report({r.name: None if r.has_started else r.trouble for r in runners})

    @routes.get("/health/deep")
    async def deep_health() -> JSONResponse:
        """Whether the servers answer, and each service here is handling events.

        `providers` tells how each model, pack and outside service fared when this process last
        used it. Cards flow without them, so they have no say in the status.
        """
        servers = await _probe_servers(resources)
        services = {runner.name: runner.trouble for runner in runners}
        return _report(servers | services, providers=providers.latest())

    @routes.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        for server, trouble in (await _probe_servers(resources)).items():
            metrics.SERVER_UP.labels(server).set(trouble is None)
        with suppress(Exception):
            stream = resources.log.jetstream.stream_info(EVENTS)
            metrics.LOG_SIZE.set((await asyncio.wait_for(stream, PROBE_SECONDS)).state.bytes)
        for runner in runners:
            with suppress(Exception):  # The other metrics matter most when Postgres is down.
                await asyncio.wait_for(_measure(resources, runner.service), PROBE_SECONDS)
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return routes


async def _probe_servers(resources: Resources) -> dict[str, str | None]:
    nats, postgres, redis = await asyncio.gather(
        _probe(resources.log.last_sequence()),
        _probe(resources.postgres.fetchval("SELECT 1")),
        _probe(resources.redis.exists("crosspoll:health")),
    )
    return {"nats": nats, "postgres": postgres, "redis": redis}


async def _probe(request: Awaitable[object]) -> str | None:
    try:
        await asyncio.wait_for(request, PROBE_SECONDS)
    except Exception as error:
        return f"no answer ({type(error).__name__})"
    return None


async def _measure(resources: Resources, service: Service[Any]) -> None:
    """These are of all the service's users, so each of its replicas reports the same."""
    name = service.rules.name
    [(parked, parked_for, overdue_by)] = await resources.postgres.fetch(
        f"""
        SELECT count(*), extract(epoch FROM now() - min(since)),
               (SELECT extract(epoch FROM now() - min(due_at)) FROM {name}.states)
        FROM {name}.parked_v1
        """
    )
    metrics.PARKED_USERS.labels(name).set(parked)
    metrics.PARKED_AGE.labels(name).set(float(parked_for or 0))
    metrics.TIMER_OVERDUE.labels(name).set(max(float(overdue_by or 0), 0))
    stored = await resources.postgres.fetchval(
        """
        SELECT sum(pg_total_relation_size(oid)) FROM pg_class
        WHERE relnamespace = to_regnamespace($1) AND relkind = 'r'
        """,
        name,
    )
    metrics.STORAGE.labels(name).set(int(stored or 0))
    if service.measure:
        await service.measure()


def _report(troubles: dict[str, str | None], **more: object) -> JSONResponse:
    well = not any(troubles.values())
    checks = {name: trouble or "ok" for name, trouble in troubles.items()}
    return JSONResponse(
        {"status": "ok" if well else "failing", "checks": checks, **more}, 200 if well else 503
    )
