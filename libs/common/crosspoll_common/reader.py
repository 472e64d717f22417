"""An ordered read of a stream that hands over whatever has arrived, without waiting for more.

It sends its own pulls, because the client's `fetch` can hold messages back until its timeout.
The consumer is fresh, in memory and never acknowledged: the position is kept by the caller.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, Self, TypeVar
from uuid import uuid4

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.aio.subscription import Subscription
from nats.js import api

T = TypeVar("T")

PULL_MESSAGES = 1_000
PULL_BYTES = 16 * 1024 * 1024
PULL_SECONDS = 4
CREATION_TIMEOUTS = (0.3, 0.5, 0.5, 1, 1, 2, 5, 5)
_ORDINARY_ENDS = ("No Messages", "Request Timeout", "Exceeds MaxBytes", "Batch Completed")


class Reader(Generic[T]):
    def __init__(
        self,
        nats: Client,
        stream: str,
        filters: Sequence[str],
        parse: Callable[[int, str, bytes], T],
        *,
        after: int,
        follow: bool,
    ) -> None:
        """With `follow`, the server is asked to wait for new messages."""
        self._nats, self._stream, self._filters, self._parse = nats, stream, filters, parse
        self._follow = follow
        self.position = after
        """The sequence of the last message received."""
        self.pending = 0
        """How many more the server had for us at that point."""
        self._received: list[T] = []
        self._received_bytes = 0
        self._news = asyncio.Event()
        self._subscription: Subscription | None = None
        self._consumer = ""
        self._delivered = self._credit = self._pulls = self._reconnects = 0
        self._broken = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._close()

    async def take(self) -> list[T]:
        """The next messages in order, or none if a pull ended empty."""
        if not self._received:
            if self._broken or self._reconnects != self._nats.stats["reconnects"]:
                await self._open()
            self._news.clear()
            if not self._credit:
                await self._pull()
            try:
                async with asyncio.timeout(PULL_SECONDS + 1):
                    await self._news.wait()
            except TimeoutError:  # Not even the end of the pull: the consumer is gone.
                self._broken = True
        if self._received and self.pending and not self._credit and not self._broken:
            await self._pull()  # The server reads on while the caller works.
        taken, self._received, self._received_bytes = self._received, [], 0
        return taken

    async def _open(self) -> None:
        """For minutes after a node dies, the cluster still gives it its share of new consumers.

        Those are never answered. So ask again soon, under another name, which draws lots again.
        """
        for seconds in CREATION_TIMEOUTS[:-1]:
            with suppress(TimeoutError):
                return await self._create_consumer(seconds)
        await self._create_consumer(CREATION_TIMEOUTS[-1])

    async def _create_consumer(self, seconds: float) -> None:
        await self._close()
        self._consumer = f"read-{uuid4().hex}"
        self._delivered = self._credit = 0
        self._reconnects = self._nats.stats["reconnects"]
        self._subscription = await self._nats.subscribe(
            f"_INBOX.{self._consumer}.*", cb=self._receive
        )
        # In a list, even one filter takes the server's path for many, which is far slower.
        alone = len(self._filters) == 1
        info = await self._nats.jetstream().add_consumer(
            self._stream,
            api.ConsumerConfig(
                name=self._consumer,
                filter_subject=self._filters[0] if alone else None,
                filter_subjects=None if alone else list(self._filters),
                deliver_policy=api.DeliverPolicy.BY_START_SEQUENCE,
                opt_start_seq=self.position + 1,
                ack_policy=api.AckPolicy.NONE,
                mem_storage=True,
                num_replicas=1,
                inactive_threshold=60,
            ),
            timeout=seconds,
        )
        self.pending = info.num_pending or 0
        self._broken = False

    async def _close(self) -> None:
        subscription, self._subscription, self._broken = self._subscription, None, True
        if subscription:
            with suppress(nats.errors.Error):  # The server drops an idle consumer by itself.
                await subscription.unsubscribe()
                await self._nats.publish(
                    f"$JS.API.CONSUMER.DELETE.{self._stream}.{self._consumer}",
                    reply=self._nats.new_inbox(),
                )

    async def _pull(self) -> None:
        self._credit = PULL_MESSAGES
        self._pulls += 1
        wait = {"expires": PULL_SECONDS * 10**9} if self._follow else {"no_wait": True}
        await self._nats.publish(
            f"$JS.API.CONSUMER.MSG.NEXT.{self._stream}.{self._consumer}",
            json.dumps({"batch": PULL_MESSAGES, "max_bytes": PULL_BYTES} | wait).encode(),
            reply=f"_INBOX.{self._consumer}.{self._pulls}",
        )

    async def _receive(self, message: Msg) -> None:
        if self._broken:
            return
        if message.reply:
            self._accept(message)
            if not self._credit and self._has_room():
                await self._pull()
        elif message.subject == f"_INBOX.{self._consumer}.{self._pulls}":
            self._end_pull(message.headers or {})
        else:
            return
        self._news.set()

    def _accept(self, message: Msg) -> None:
        # The reply subject is $JS.ACK.stream.consumer.tries.sequence.delivered.time.pending.
        _, sequence, delivered, _, pending = message.reply.rsplit(".", 4)
        self._delivered += 1
        if int(delivered) != self._delivered:  # One was lost on the way: start again from it.
            self._broken = True
            return
        self.pending, self._credit = int(pending), self._credit - 1
        # A replica that is behind moves the start back to its own end, and so sends old ones.
        if (number := int(sequence)) > self.position:
            self.position = number
            self._received.append(self._parse(number, message.subject, message.data))
            self._received_bytes += len(message.data)

    def _has_room(self) -> bool:
        return len(self._received) <= PULL_MESSAGES and self._received_bytes < PULL_BYTES

    def _end_pull(self, headers: dict[str, str]) -> None:
        ordinary = headers.get(api.Header.DESCRIPTION, "").endswith(_ORDINARY_ENDS)
        unsent = int(headers.get("Nats-Pending-Messages", self._credit))
        self._broken = not ordinary or unsent != self._credit
        self._credit = 0
