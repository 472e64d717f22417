"""The calls that nobody is waiting for: the watchlist's, and those that score ranges."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from redis import RedisError

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Worker
from crosspoll_common.shares import leaves_enough, left_of_day
from crosspoll_domain_pack.markets.errands import QuoteWanted, ScoresWanted, last_published
from crosspoll_domain_pack.markets.quoting import Markets
from crosspoll_domain_pack.markets.ranges import Closes, outcomes
from crosspoll_events.envelope import Event
from crosspoll_events.markets import QuoteRead, RangesScored
from crosspoll_outside import OverAllowance
from crosspoll_outside.markets import Prices, UnknownTicker

UNASKED_SHARE = 0.6
"""Of a day's calls, for all users together. The rest are left for questions."""
DEADLINE_SECONDS = 600


def worker(resources: Resources, markets: Markets) -> Worker:
    return Worker(Poller(resources, markets).run, DEADLINE_SECONDS)


class Poller:
    def __init__(self, resources: Resources, markets: Markets) -> None:
        self._redis, self._outside = resources.redis, markets.outside
        self._turn = asyncio.Lock()
        self._own_calls = Counter[str]()
        """Today's. They hold the limit while Redis is away."""

    async def run(self, user: str, job: Job) -> Event:
        if isinstance(job.request, QuoteWanted):
            return await self._quote(user, job.request.ticker)
        assert isinstance(job.request, ScoresWanted)
        return await self._score(user, job.request)

    async def _quote(self, user: str, ticker: str) -> QuoteRead:
        try:
            async with self._rationed(user) as prices:
                return QuoteRead(ticker=ticker, quote=await prices.quote(user, ticker))
        except UnknownTicker as problem:
            return QuoteRead(ticker=ticker, problem=str(problem), is_unknown=True)
        except Problem as problem:
            return QuoteRead(ticker=ticker, problem=f"Quote unavailable. {problem}")

    async def _score(self, user: str, wanted: ScoresWanted) -> RangesScored:
        series: Closes = {}
        try:
            async with self._rationed(user) as prices:
                with suppress(UnknownTicker):  # It was delisted, so its ranges will be void.
                    series = await prices.closes(user, wanted.ticker)
        except Problem as problem:
            return RangesScored(ticker=wanted.ticker, problem=str(problem))
        today = last_published(clock.now())
        final = {day: close for day, close in series.items() if day <= today}
        return RangesScored(
            ticker=wanted.ticker, outcomes=tuple(outcomes(wanted.ranges, final, today))
        )

    @asynccontextmanager
    async def _rationed(self, user: str) -> AsyncIterator[Prices]:
        """One at a time, so that a question never queues behind a whole watchlist.

        The call is counted first, so that no other replica can take it, and given back if unused.
        """
        async with self._turn:
            now, called = clock.now(), asyncio.Event()
            everyone = f"crosspoll:allowance:alphavantage.unasked.{now.date()}"
            if everyone not in self._own_calls:  # A new day.
                self._own_calls.clear()
            keys = everyone, f"{everyone}:{user}"
            used, own = (count - 1 for count in await self._count(keys, 1))
            try:
                if daily := self._outside.settings.plan("alphavantage").daily:
                    await self._check(user, own, math.ceil(daily * UNASKED_SHARE) - used, now)
                yield Prices(self._outside, on_call=called.set)
            finally:
                if not called.is_set():
                    await self._count(keys, -1)

    async def _check(self, user: str, own: int, free: int, now: datetime) -> None:
        if free < 1:
            raise OverAllowance(
                "The rest of today's calls are kept for questions. It will be tried later."
            )
        is_shared = await self._outside.is_shared("alphavantage", user)
        if is_shared and not leaves_enough(own, 1, free, left_of_day(now)):
            raise OverAllowance(
                "The rest of today's calls are kept for other people. It will be tried later."
            )

    async def _count(self, keys: Sequence[str], change: int) -> list[int]:
        self._own_calls.update(dict.fromkeys(keys, change))
        counts = [self._own_calls[key] for key in keys]
        with suppress(RedisError, OSError):
            together = self._redis.pipeline()
            for key in keys:
                together.incrby(key, change)
                together.expire(key, timedelta(days=1))
            counts = list(map(max, counts, (await together.execute())[::2]))
        return counts
