"""One connection to a device's consumer on NATS, for code that is not asynchronous."""

import asyncio
import json
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

import aiohttp
import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from crosspoll_client.devices import DeviceCredentials
from crosspoll_client.transport import Unreachable

T = TypeVar("T")

BACKLOG_AT_ONCE = 500
PULL_SECONDS = 20
PATIENCE_SECONDS = 10
_NOTHING_MORE = ("404", "408")


class Mailbox:
    """Every failure is `Unreachable`: NATS refuses in the same words, whatever the cause."""

    def __init__(self, credentials: DeviceCredentials) -> None:
        self._credentials = credentials
        self._url = credentials.nats_url or credentials.websocket_url or ""
        self._nats = Client()
        self._replies: asyncio.Queue[Msg] = asyncio.Queue()
        self._inbox = ""
        self._trouble: Exception | None = None
        # In a thread, so that the server's pings are answered while the caller is busy.
        self._loop = asyncio.new_event_loop()
        # The library's own tasks fail when a connection is cut. The pull reports that.
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._run(self._connect())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread.is_alive():  # It is not, once the interpreter is shutting down.
            self._run(self._hang_up())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def backlog(self) -> list[Msg]:
        return self._run(self._pull(BACKLOG_AT_ONCE, no_wait=True))

    def next(self) -> list[Msg]:
        """One message, or none after a while."""
        return self._run(self._pull(1, expires=PULL_SECONDS * 10**9))

    def acknowledge(self, message: Msg) -> None:
        self._run(message.ack_sync(PATIENCE_SECONDS))

    def discard(self, message: Msg) -> None:
        """Unlike an acknowledgement, this is no receipt."""
        self._run(message.term())

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return running.result()
        except (OSError, nats.errors.Error, aiohttp.ClientError) as error:
            cause = self._trouble or error
            raise Unreachable(
                f"NATS at {self._url}: {str(cause) or type(cause).__name__}"
            ) from None
        finally:
            running.cancel()

    async def _connect(self) -> None:
        async def note(error: Exception) -> None:
            self._trouble = error

        await self._nats.connect(
            self._url,
            token=self._credentials.token,
            inbox_prefix=self._credentials.inbox_prefix or "",
            connect_timeout=PATIENCE_SECONDS,
            allow_reconnect=False,
            max_reconnect_attempts=1,  # It governs the first connection too.
            reconnect_time_wait=0,
            error_cb=note,
        )
        self._inbox = self._nats.new_inbox()
        await self._nats.subscribe(self._inbox, cb=self._replies.put)

    async def _hang_up(self) -> None:
        with suppress(Exception):
            await asyncio.wait_for(self._nats.close(), 2)
        leftovers = asyncio.all_tasks() - {asyncio.current_task()}
        for task in leftovers:
            task.cancel()
        await asyncio.gather(*leftovers, return_exceptions=True)

    async def _pull(self, batch: int, **wait: object) -> list[Msg]:
        """The library's `fetch` would not notice that the connection or the consumer is gone."""
        stream, consumer = self._credentials.stream, self._credentials.consumer
        await self._nats.publish(
            f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer}",
            json.dumps({"batch": batch, **wait}).encode(),
            reply=self._inbox,
        )
        messages: list[Msg] = []
        while len(messages) < batch:
            reply = await self._next_reply()
            if reply.reply:
                messages.append(reply)
            elif (reply.headers or {}).get("Status") in _NOTHING_MORE:
                break
            else:
                raise ConnectionError("the consumer is gone")
        return messages

    async def _next_reply(self) -> Msg:
        """It looks each second, since the library does not always call back when it closes."""
        for _ in range(PULL_SECONDS + PATIENCE_SECONDS):
            if self._nats.is_closed:
                raise ConnectionError("the connection was closed")
            with suppress(TimeoutError):
                return await asyncio.wait_for(self._replies.get(), 1)
        raise TimeoutError("no reply")
