"""The connections that a process shares among its services."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import nats
import nats.errors
import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from crosspoll_common.config import Config
from crosspoll_common.database import Pool, create_pool
from crosspoll_common.deliveries import Deliveries
from crosspoll_common.documents import Documents
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog, patiently
from crosspoll_common.secrets import Secrets

logger = structlog.get_logger()

STARTUP_PATIENCE_SECONDS = 30


@dataclass(frozen=True)
class Resources:
    config: Config
    log: EventLog
    deliveries: Deliveries
    documents: Documents
    postgres: Pool
    redis: Redis
    secrets: Secrets
    closing: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the process starts to shut down, so that endless responses can end."""


class _Nats(Client):
    async def request(self, *arguments: Any, **options: Any) -> Msg:
        """Before Python 3.12, a cancellation is lost if the reply arrives at the same moment.

        A loop that was told to stop would then go on for ever, and its runner would wait for it.
        """
        task = asyncio.current_task()
        assert task
        cancellations = task.cancelling()
        try:
            return await super().request(*arguments, **options)
        finally:
            if task.cancelling() > cancellations:
                raise asyncio.CancelledError


@asynccontextmanager
async def connect(config: Config) -> AsyncIterator[Resources]:
    """Only NATS must be up: Postgres and Redis are connected to when they are first needed."""
    config.require("nats_url", "postgres_url", "redis_url", "secret_key")
    async with AsyncExitStack() as stack:
        client = _Nats()
        try:
            async with asyncio.timeout(STARTUP_PATIENCE_SECONDS):
                await _connect_nats(client, config)
            stack.push_async_callback(_close_nats, client)
            log, deliveries, documents = await patiently(
                partial(_open_streams, client, config.nats_replicas)
            )
        except (TimeoutError, ValueError, nats.errors.Error) as error:
            raise Problem(
                f"NATS JetStream cannot be reached ({client.last_error or error!r}). "
                "Check CROSSPOLL_NATS_URL, and that the server is running with JetStream on."
            ) from None
        postgres = await create_pool(config.postgres_url.get_secret_value(), config.postgres_pool)
        stack.callback(postgres.terminate)
        redis = Redis.from_url(
            config.redis_url.get_secret_value(),
            socket_timeout=0.5,
            socket_connect_timeout=0.5,
            retry=Retry(NoBackoff(), 1),
        )
        stack.push_async_callback(redis.aclose)
        secrets = Secrets(config.secret_key.get_secret_value())
        yield Resources(config, log, deliveries, documents, postgres, redis, secrets)


async def _connect_nats(client: Client, config: Config) -> None:
    async def note(error: Exception) -> None:
        logger.info("nats connection trouble", error=type(error).__name__)

    await client.connect(
        config.nats_url.get_secret_value().split(","),
        name=config.instance,
        error_cb=note,
        max_reconnect_attempts=-1,
        reconnect_time_wait=0.25,  # type: ignore[arg-type]
        ping_interval=5,
        max_outstanding_pings=3,
    )


async def _open_streams(client: Client, replicas: int) -> tuple[EventLog, Deliveries, Documents]:
    deliveries = Deliveries(client)
    await deliveries.ensure(replicas)
    documents = await Documents.open(client.jetstream(), replicas)
    return await EventLog.open(client, replicas), deliveries, documents


async def _close_nats(client: Client) -> None:
    with suppress(Exception):
        await asyncio.wait_for(client.close(), 2)
