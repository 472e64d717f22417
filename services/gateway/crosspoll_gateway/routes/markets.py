"""The watchlist, and how the stated price ranges have fared."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from crosspoll_client.fields import Request
from crosspoll_client.markets import Forecasts, HorizonRecord, StatedRange, Watched, Watchlist
from crosspoll_events.markets import MOST_WATCHED, TickerUnwatched, TickerWatched, ticker_in
from crosspoll_events.settings import Settings
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.inbox import tell

routes = APIRouter(tags=["markets"])

FIRST_QUOTE_SECONDS = 8
FULL = f"A watchlist holds {MOST_WATCHED} tickers. Make room with `crosspoll watch remove`."


class Watching(Request):
    ticker: str


@routes.get("/watchlist")
async def get_watchlist(caller: Signed) -> Watchlist:
    settings = (await settings_of(caller.resources, caller.user)).settings
    return Watchlist(
        tickers=tuple(_watched(row, settings) for row in (await _rows(caller)).values()),
        most=MOST_WATCHED,
        large_move_percent=settings.finance.large_move_percent,
        problem=_why_idle(settings),
    )


@routes.post("/watchlist")
async def watch_ticker(caller: Signed, watching: Watching) -> Watched:
    """It waits briefly for the first quote, and refuses a ticker that Alpha Vantage lacks.

    Adding one whose last check failed checks it again.
    """
    ticker, rows = _ticker(watching.ticker), await _rows(caller)
    settings = (await settings_of(caller.resources, caller.user)).settings
    if ticker in rows and not rows[ticker]["problem"]:
        return _watched(rows[ticker], settings)
    if ticker not in rows and len(rows) >= MOST_WATCHED:
        raise HTTPException(409, FULL)
    await _tell(caller, TickerWatched(ticker=ticker))
    if not (row := (await _rows(caller)).get(ticker)):  # Another request took the last place.
        raise HTTPException(409, FULL)
    with suppress(TimeoutError):
        async with asyncio.timeout(FIRST_QUOTE_SECONDS):
            while not (row["checked_at"] or _why_idle(settings)):
                await asyncio.sleep(0.1)
                row = (await _rows(caller)).get(ticker, row)
    if row["is_unknown"]:
        await _tell(caller, TickerUnwatched(ticker=ticker))
        raise HTTPException(404, row["problem"])
    return _watched(row, settings)


@routes.delete("/watchlist/{ticker}", status_code=204)
async def unwatch_ticker(caller: Signed, ticker: str) -> None:
    if (ticker := _ticker(ticker)) not in await _rows(caller):
        raise HTTPException(404, f"You do not watch {ticker}. See `crosspoll watch list`.")
    await _tell(caller, TickerUnwatched(ticker=ticker))


@routes.get("/forecasts")
async def get_forecasts(
    caller: Signed, ticker: str | None = None, limit: Annotated[int, Query(ge=1, le=1_000)] = 30
) -> Forecasts:
    """The price ranges that your questions were given, and whether they held."""
    postgres, chosen = caller.resources.postgres, (caller.user, _ticker(ticker) if ticker else None)
    mine = "domain_pack.price_ranges_v1 WHERE user_id = $1 AND ticker = coalesce($2, ticker)"
    record = await postgres.fetch(
        f"""
        SELECT horizon_days,
               count(*) FILTER (WHERE verdict = 'held') AS held,
               count(*) FILTER (WHERE verdict = 'missed') AS missed,
               count(*) FILTER (WHERE verdict = 'void') AS void,
               count(*) FILTER (WHERE verdict IS NULL) AS waiting
        FROM {mine} GROUP BY horizon_days ORDER BY horizon_days
        """,
        *chosen,
    )
    latest = await postgres.fetch(
        f"SELECT * FROM {mine} ORDER BY stated_at DESC, horizon_days LIMIT $3", *chosen, limit
    )
    return Forecasts(
        record=tuple(HorizonRecord.model_validate(dict(row)) for row in record),
        ranges=tuple(
            StatedRange(**row["stated"], stated_at=row["stated_at"], outcome=row["outcome"])
            for row in latest
        ),
    )


def _ticker(typed: str) -> str:
    if not (ticker := ticker_in(typed)):
        raise HTTPException(422, "That is not a ticker. Write such as AAPL, BRK-B or TSCO.LON.")
    return ticker


async def _rows(caller: Caller) -> dict[str, dict[str, Any]]:
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM domain_pack.watchlist_v1 WHERE user_id = $1 ORDER BY ticker", caller.user
    )
    return {row["ticker"]: dict(row) for row in rows}


async def _tell(caller: Caller, change: TickerWatched | TickerUnwatched) -> None:
    await tell(caller.resources, "domain_pack", caller.user, change)


def _watched(row: dict[str, Any], settings: Settings) -> Watched:
    watched = Watched.model_validate(row | ({"next_check_at": None} if _why_idle(settings) else {}))
    change = watched.quote.change_percent if watched.quote else None
    return watched.model_copy(update={"change_percent": change})


def _why_idle(settings: Settings) -> str:
    if not settings.enabled:
        return "No price is read until you run `crosspoll settings set enabled=on`."
    if "alphavantage" in settings.research.outside:
        return ""
    outside = ",".join((*settings.research.outside, "alphavantage"))
    return (
        "No price is read until you let Alpha Vantage be told your tickers: run "
        f"`crosspoll settings set research.outside={outside}`. "
        "The server needs ALPHAVANTAGE_API_KEY too."
    )
