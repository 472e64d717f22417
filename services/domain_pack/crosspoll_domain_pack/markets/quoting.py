"""Answers a question's need for prices, with as few calls as will do."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta

from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_domain_pack.markets import wording
from crosspoll_domain_pack.markets.ranges import HORIZONS, Closes, range_for
from crosspoll_domain_pack.markets.sessions import closes_at, opens_at, session_after
from crosspoll_events.envelope import new_input
from crosspoll_events.evidence import Evidence, FailedSource, Found
from crosspoll_events.markets import PriceQuote, PriceRange, RangesStated, day_text, ticker_in
from crosspoll_outside import Outside
from crosspoll_outside.markets import Company, Prices, companies
from crosspoll_outside.settings import NAMES
from crosspoll_outside.standalone import Standalone

MOST_TICKERS = 3
LIST_TRUSTED_FOR = timedelta(days=1)
LIST_RETRIED_AFTER = timedelta(minutes=5)


class Markets:
    def __init__(self, outside: Outside | None = None, resources: Resources | None = None) -> None:
        """With neither it needs no server, and the ranges that it states are not logged."""
        self.outside = outside or Standalone()
        self._resources, self._prices = resources, Prices(self.outside)
        self._companies: Sequence[Company] = ()
        self._list_problem = ""
        self._list_due, self._listing = clock.now(), asyncio.Lock()

    async def companies(self, user: str, outside: Sequence[str]) -> Sequence[Company]:
        """The last good copy, which is the same object until it is read anew."""
        if "sec" not in outside:
            return self._companies
        async with self._listing:
            if self._list_due <= (now := clock.now()):
                try:
                    self._companies, self._list_problem = await companies(self.outside, user), ""
                except Problem as problem:
                    self._list_problem = str(problem)
                wait = LIST_RETRIED_AFTER if self._list_problem else LIST_TRUSTED_FOR
                self._list_due = now + wait
        return self._companies

    async def evidence(
        self,
        user: str,
        tickers: Sequence[str],
        *,
        as_of: datetime | None,
        outside: Sequence[str],
        forecast: bool,
    ) -> Found:
        wanted = list(dict.fromkeys(filter(None, map(ticker_in, tickers))))
        names = {each.ticker: each.name for each in await self.companies(user, outside)}
        evidence: list[Evidence] = []
        failures: list[FailedSource] = []
        if "sec" in outside and self._list_problem and not names:
            failures.append(FailedSource(source=NAMES["sec"], problem=self._list_problem))
        if "alphavantage" not in outside:
            off = "Add alphavantage to the setting research.outside for prices."
            return Found(failures=(*failures, *([_unavailable(wanted, off)] if wanted else [])))
        for ticker in wanted[:MOST_TICKERS]:  # In turn: a free key has one call a second.
            name = f"{names[ticker]} ({ticker})" if ticker in names else ticker
            found = await self._about(user, ticker, name, as_of, forecast)
            evidence += found.evidence
            failures += found.failures
        if rest := wanted[MOST_TICKERS:]:
            failures.append(_unavailable(rest, f"Ask about {MOST_TICKERS} tickers at a time."))
        return Found(evidence=tuple(evidence), failures=tuple(failures))

    async def quote(self, user: str, ticker: str, as_of: datetime | None = None) -> PriceQuote:
        """With `as_of`, the last close by then. Today's quote is not even asked for."""
        if as_of is None:
            return await self._prices.quote(user, ticker)
        return _last_of(ticker, await self.closes(user, ticker, as_of))

    async def closes(self, user: str, ticker: str, as_of: datetime | None = None) -> Closes:
        """Two or more, of sessions that had ended by then."""
        series = await self._prices.closes(user, ticker)
        end = min(filter(None, (as_of, clock.now())))
        closes = {day: close for day, close in series.items() if closes_at(day) <= end}
        if len(closes) < 2:
            raise Problem(f"Alpha Vantage's closes reach back only to {day_text(min(series))}.")
        return closes

    async def _about(
        self, user: str, ticker: str, name: str, as_of: datetime | None, forecast: bool
    ) -> Found:
        now = clock.now()
        try:
            if not forecast:
                quote = await self.quote(user, ticker, as_of)
                return Found(evidence=(wording.of_quote(quote, name, now),))
            closes = await self.closes(user, ticker, as_of)
        except Problem as problem:
            return Found(failures=(_unavailable([ticker], str(problem)),))
        quote, failures = _last_of(ticker, closes), []
        if as_of is None and opens_at(session_after(quote.day)) <= now:
            try:
                quote = await self.quote(user, ticker)
            except Problem as problem:  # The last close still stands, under its own date.
                failures.append(_unavailable([ticker], str(problem)))
        try:
            ranges = _ranges_ahead(ticker, closes, min(as_of or now, now))
        except Problem as problem:
            ranges = ()
            failures.append(FailedSource(source=f"The range for {ticker}", problem=str(problem)))
        if ranges and self._resources:
            stated = new_input(
                RangesStated(ranges=ranges), user=user, time=now, source="domain_pack"
            )
            await self._resources.log.append(stated)
        said = (wording.of_range(each, name, now) for each in ranges)
        return Found(evidence=(*said, wording.of_quote(quote, name, now)), failures=tuple(failures))


def _last_of(ticker: str, closes: Closes) -> PriceQuote:
    *_, before, day = closes
    return PriceQuote(ticker=ticker, day=day, price=closes[day], previous_close=closes[before])


def _ranges_ahead(ticker: str, closes: Closes, now: datetime) -> tuple[PriceRange, ...]:
    ranges = (range_for(ticker, closes, horizon) for horizon in HORIZONS)
    if not (ahead := tuple(each for each in ranges if closes_at(each.until) > now)):
        raise Problem(f"Its last close, on {day_text(max(closes))}, is too old to go by.")
    return ahead


def _unavailable(tickers: Sequence[str], why: str) -> FailedSource:
    problem = f"Quote unavailable for {', '.join(tickers)}. {why}"
    return FailedSource(source=NAMES["alphavantage"], problem=problem)
