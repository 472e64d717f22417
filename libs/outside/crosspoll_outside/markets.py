"""Alpha Vantage's quotes and daily closes, and the SEC's list of tickers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple, TypeVar

import httpx

from crosspoll_common.errors import Problem
from crosspoll_events.markets import HIGHEST_PRICE, LOWEST_PRICE, PriceQuote, ticker_in
from crosspoll_outside.failures import OverAllowance, json_of, refusal, unreadable
from crosspoll_outside.outside import Outside
from crosspoll_outside.pages import printable
from crosspoll_outside.standalone import Standalone

T = TypeVar("T")

PRICES_KEPT = timedelta(minutes=5)
COMPANIES_KEPT = timedelta(days=7)
SECONDS = 10.0


class Company(NamedTuple):
    cik: int
    ticker: str
    name: str


class UnknownTicker(Problem):
    def __init__(self, ticker: str) -> None:
        super().__init__(
            f"Alpha Vantage knows no ticker {ticker}. Check its spelling; outside the US it "
            "ends in its exchange, as TSCO.LON does."
        )


class Prices:
    """Raises `UnknownTicker`, or another `Problem`. A notice is never cached, nor quoted."""

    def __init__(
        self, outside: Outside | Standalone, on_call: Callable[[], None] = lambda: None
    ) -> None:
        """`on_call` is told of each call that the cache did not spare."""
        self._outside, self._on_call = outside, on_call

    async def quote(self, user: str, ticker: str) -> PriceQuote:
        return PriceQuote.model_validate(await self._ask(user, "GLOBAL_QUOTE", ticker, _quote))

    async def closes(self, user: str, ticker: str) -> dict[date, float]:
        """The last 100, the oldest first, and not adjusted for splits."""
        found = await self._ask(user, "TIME_SERIES_DAILY", ticker, _closes)
        return {date.fromisoformat(day): close for day, close in sorted(found.items())}

    async def _ask(
        self, user: str, function: str, ticker: str, read: Callable[[str, Any], T | None]
    ) -> T:
        settings = self._outside.settings

        async def fetch(http: httpx.AsyncClient) -> T | None:
            self._on_call()
            key = settings.alphavantage_api_key.get_secret_value()
            response = await http.get(
                f"{settings.address('alphavantage').removesuffix('/query')}/query",
                params={"function": function, "symbol": ticker, "apikey": key},
            )
            body = json_of("alphavantage", response)
            try:
                return read(ticker, body)
            except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
                if problem := _problem_in(body):
                    raise problem from None
                return None

        found = await self._outside.call(
            "alphavantage",
            f"{function} {ticker}",
            fetch,
            user=user,
            keep=PRICES_KEPT,
            shared=True,
            seconds=SECONDS,
        )
        if found is None:
            raise UnknownTicker(ticker)
        return found


async def companies(outside: Outside | Standalone, user: str) -> list[Company]:
    """In the SEC's own order."""

    async def fetch(http: httpx.AsyncClient) -> list[Company]:
        response = await http.get(
            f"{outside.settings.address('sec')}/files/company_tickers.json",
            headers={"User-Agent": outside.settings.crosspoll_sec_contact},
        )
        if response.status_code == 403:
            raise Problem(
                "SEC EDGAR refused access. Ask the operator to check that "
                "CROSSPOLL_SEC_CONTACT holds a name and an email address."
            )
        if not (listed := list(_companies(json_of("sec", response)))):
            raise unreadable("sec")
        return listed

    rows = await outside.call(
        "sec", "tickers", fetch, user=user, keep=COMPANIES_KEPT, shared=True, seconds=SECONDS
    )
    return [Company(*row) for row in rows]


def _quote(ticker: str, body: Any) -> dict[str, Any] | None:
    if (fields := body["Global Quote"]) == {}:
        return None
    return PriceQuote(
        ticker=ticker,
        day=_day(fields["07. latest trading day"]),
        price=_price(fields["05. price"]),
        previous_close=_price(fields["08. previous close"]),
    ).model_dump(mode="json")


def _closes(_: str, body: Any) -> dict[str, float]:
    closes = {}
    for day, fields in body["Time Series (Daily)"].items():
        with suppress(KeyError, TypeError, ValueError):  # One bad day need not spoil the rest.
            closes[_day(day).isoformat()] = _price(fields["4. close"])
    if not closes:
        raise ValueError("no close")
    return closes


def _day(text: str) -> date:
    if not 1900 <= (day := date.fromisoformat(text)).year < 3000:
        raise ValueError("no trading day")
    return day


def _price(text: str) -> float:
    if not LOWEST_PRICE <= (price := float(text)) <= HIGHEST_PRICE:
        raise ValueError("no price")
    return price


def _problem_in(body: dict[str, Any]) -> Problem | None:
    """In our own words, since a notice can echo the key. None if only the ticker is wrong."""
    if notice := str(body.get("Information") or body.get("Note") or "").lower():
        if "per second" in notice or "per minute" in notice:  # These mention the day's limit too.
            return refusal("alphavantage", 429)
        if "per day" in notice:
            return OverAllowance(
                "Alpha Vantage says that the day's calls are used up. Try again tomorrow."
            )
        return Problem(
            "Alpha Vantage sent a notice instead of prices. Try again later, or ask the operator "
            "to check ALPHAVANTAGE_API_KEY and its plan."
        )
    if error := str(body.get("Error Message") or "").lower():
        return refusal("alphavantage", 401) if "apikey" in error else None
    return unreadable("alphavantage")


def _companies(body: dict[str, Any]) -> Iterator[Company]:
    for row in body.values():
        match row:
            case {"cik_str": int(cik), "ticker": str(typed), "title": str(title)}:
                name = " ".join(printable(title).split())[:200]
                if name and (ticker := ticker_in(typed)):
                    yield Company(cik, ticker, name)
