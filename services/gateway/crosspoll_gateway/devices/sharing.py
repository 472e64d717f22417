"""Work that the gateway's replicas share: each message goes to one of them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api

from crosspoll_common.failures import describe

logger = structlog.get_logger()

Handler = Callable[[Msg], Awaitable[None]]

GROUP = "gateway"
RETRY_SECONDS = 15
MOST_TRIES = 240


async def share(client: Client, subject: str, handle: Handler) -> None:
    async def handle_or_log(message: Msg) -> None:
        try:
            await handle(message)
        except Exception as error:
            logger.warning("devices: a message failed", subject=subject, why=describe(error))

    await client.subscribe(subject, queue=GROUP, cb=handle_or_log)


@dataclass(frozen=True)
class WorkQueue:
    """A stream's messages wait here while no replica is up, and come again if one fails."""

    name: str
    stream: str
    filters: list[str] | None = None
    from_the_start: bool = False

    @property
    def _subject(self) -> str:
        return f"gateway.{self.name}"

    async def ensure(self, client: Client) -> None:
        config = api.ConsumerConfig(
            durable_name=self.name,
            filter_subjects=self.filters,
            deliver_policy=api.DeliverPolicy.ALL if self.from_the_start else api.DeliverPolicy.NEW,
            deliver_subject=self._subject,
            deliver_group=GROUP,
            ack_wait=RETRY_SECONDS,
            max_deliver=MOST_TRIES,
            max_ack_pending=16,
        )
        await client.jetstream().add_consumer(self.stream, config)

    async def serve(self, client: Client, handle: Handler) -> None:
        async def handle_then_acknowledge(message: Msg) -> None:
            await handle(message)
            await message.ack()

        await share(client, self._subject, handle_then_acknowledge)
