"""The calls that nobody is waiting for: the watchlist's, and those that score ranges."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from redis import RedisError

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.service import Worker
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
        """By day. They hold the limit while Redis is away."""

    async def run(self, user: str, job: Job) -> Event:
        if isinstance(job.request, QuoteWanted):
            return await self._quote(user, job.request.ticker)
        assert isinstance(job.request, ScoresWanted)
        return await self._score(user, job.request)

    async def _quote(self, user: str, ticker: str) -> QuoteRead:
        try:
            async with self._rationed() as prices:
                return QuoteRead(ticker=ticker, quote=await prices.quote(user, ticker))
        except UnknownTicker as problem:
            return QuoteRead(ticker=ticker, problem=str(problem), is_unknown=True)
        except Problem as problem:
            return QuoteRead(ticker=ticker, problem=f"Quote unavailable. {problem}")

    async def _score(self, user: str, wanted: ScoresWanted) -> RangesScored:
        series: Closes = {}
        try:
            async with self._rationed() as prices:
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
    async def _rationed(self) -> AsyncIterator[Prices]:
        """One at a time, so that a question never queues behind a whole watchlist."""
        async with self._turn:
            key = f"crosspoll:allowance:alphavantage.unasked.{clock.now().date()}"
            daily, used = self._outside.settings.plan("alphavantage").daily, self._own_calls[key]
            with suppress(RedisError, OSError):
                used = max(used, int(await self._redis.get(key) or 0))
            if daily and used >= daily * UNASKED_SHARE:
                raise OverAllowance(
                    "The rest of today's calls are kept for questions. It will be tried later."
                )
            before = self._own_calls[key]
            try:
                yield Prices(self._outside, on_call=lambda: self._own_calls.update([key]))
            finally:
                if self._own_calls[key] > before:
                    with suppress(RedisError, OSError):
                        await self._redis.set(key, 0, nx=True, ex=timedelta(days=1))
                        await self._redis.incr(key)
