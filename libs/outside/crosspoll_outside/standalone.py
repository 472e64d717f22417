"""The door to outside services for a command that runs without servers."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar

import httpx

from crosspoll_common.errors import Problem
from crosspoll_common.web import Web
from crosspoll_events.settings import OutsideService
from crosspoll_outside.failures import OverAllowance, unreadable
from crosspoll_outside.outside import MAX_SECONDS
from crosspoll_outside.settings import NAMES, OutsideSettings

T = TypeVar("T")


class Standalone:
    """Like `Outside.call`, but its cache and its count last only as long as it does."""

    def __init__(self, settings: OutsideSettings | None = None) -> None:
        self.settings = settings or OutsideSettings.from_environment()
        self._kept: dict[tuple[str, str], tuple[float, Any]] = {}
        self._calls, self._free_at = Counter[str](), defaultdict[str, float](float)
        self._turn = asyncio.Lock()

    async def call(
        self,
        service: OutsideService,
        key: str,
        fetch: Callable[[httpx.AsyncClient], Awaitable[T]],
        *,
        user: str,
        keep: timedelta,
        shared: bool = False,
        seconds: float = MAX_SECONDS,
    ) -> T:
        self.settings.require(service)
        async with self._turn:
            if self._kept.get((service, key), (0, None))[0] <= time.monotonic():
                await self._await_turn(service)
                found = await _fetched(service, fetch, seconds)
                self._kept[service, key] = time.monotonic() + keep.total_seconds(), found
        value: T = self._kept[service, key][1]
        return value

    async def is_shared(self, service: OutsideService, user: str) -> bool:
        return False

    async def _await_turn(self, service: OutsideService) -> None:
        plan = self.settings.plan(service)
        if 0 < plan.daily <= self._calls[service]:
            raise OverAllowance(
                f"{NAMES[service]}'s {plan.daily} calls a day are used up. Try again tomorrow."
            )
        await asyncio.sleep(self._free_at[service] - time.monotonic())
        self._calls[service] += 1
        self._free_at[service] = time.monotonic() + (plan.burst and 1.1 * plan.seconds / plan.burst)


async def _fetched(
    service: OutsideService, fetch: Callable[[httpx.AsyncClient], Awaitable[T]], seconds: float
) -> T:
    web = Web()
    try:
        async with asyncio.timeout(seconds):
            return await fetch(web.client(allow_private=True))
    except (httpx.HTTPError, httpx.InvalidURL):
        raise unreadable(service) from None
    except TimeoutError:
        message = f"{NAMES[service]} did not answer within {seconds:g} s. Try again later."
        raise Problem(message) from None
    finally:
        await web.aclose()
