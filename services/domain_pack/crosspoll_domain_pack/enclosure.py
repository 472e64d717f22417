"""Runs a pack so that its failing, however it fails, is only a `Problem`."""

import asyncio
from collections.abc import Awaitable, Callable
from threading import Thread
from typing import TypeVar

import structlog

from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_domain_pack import metrics
from crosspoll_domain_pack.pack import DomainPack

logger = structlog.get_logger()

T = TypeVar("T")


class Enclosure:
    """Reads what a pack says of itself once, so that only `call` ever runs its code again."""

    def __init__(self, pack: DomainPack, *, may_block: bool) -> None:
        self._pack, self.name = pack, pack.name
        self.always_deep = bool(pack.always_deep)
        self.recognises = type(pack).recognise is not DomainPack.recognise
        self.capabilities = _texts(pack.get_capabilities(), "capabilities")
        self.examples = _texts(pack.examples, "examples")
        self.loose_keywords = _texts(pack.loose_keywords, "loose keywords")
        self.keywords = [
            each for each in _texts(pack.keywords, "keywords") if each not in self.loose_keywords
        ]
        self._loop = asyncio.new_event_loop() if may_block else None
        if self._loop:
            Thread(target=_run, args=(self._loop,), name=f"pack {self.name}", daemon=True).start()

    async def call(self, work: Callable[[DomainPack], Awaitable[T]], seconds: float | None) -> T:
        attempt = self._attempt(work)
        running: asyncio.Future[T] = (
            asyncio.wrap_future(asyncio.run_coroutine_threadsafe(attempt, self._loop))
            if self._loop
            else asyncio.ensure_future(attempt)
        )
        try:
            # Not `timeout`, which would go on waiting for a pack that ignores its cancellation.
            if not (await asyncio.wait([running], timeout=seconds))[0]:
                raise Problem(f"It did not answer within {seconds:g} seconds.")
            if running.cancelled():
                raise Problem("It gave up.")
            result = running.result()
        except Problem:
            metrics.note_call(self.name, "failed")
            raise
        finally:
            running.cancel()
        metrics.note_call(self.name, "ok")
        return result

    def close(self) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    async def _attempt(self, work: Callable[[DomainPack], Awaitable[T]]) -> T:
        try:
            return await work(self._pack)
        except Problem:
            raise
        except (Exception, SystemExit) as error:
            # Not its message, which may hold a key.
            cause = describe(error, within=type(self._pack).__module__.partition(".")[0])
            logger.warning("a pack failed", pack=self.name, error=cause)
            raise Problem(f"It failed: {cause}.") from None


def _run(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    # A call that came while the pack was blocking has been made a task, and has never begun.
    for task in asyncio.all_tasks(loop):
        task.cancel()
    loop.run_until_complete(asyncio.sleep(0))
    loop.close()


def _texts(values: object, what: str) -> list[str]:
    if not isinstance(values, list | tuple | set) or not all(
        isinstance(value, str) and value.strip() for value in values
    ):
        raise Problem(f"Its {what} must be a list of texts.")
    return list(values)
