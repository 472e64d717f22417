"""The watchlist, and the record of price ranges."""

from pydantic import AwareDatetime

from crosspoll_client.transport import Transport, segment
from crosspoll_events.markets import PriceQuote, PriceRange, RangeOutcome
from crosspoll_events.model import Model


class Watched(Model):
    ticker: str
    quote: PriceQuote | None = None
    """The last good one."""
    change_percent: float | None = None
    checked_at: AwareDatetime | None = None
    next_check_at: AwareDatetime | None = None
    problem: str = ""
    """Why the last check gave no quote."""


class Watchlist(Model):
    tickers: tuple[Watched, ...]
    most: int
    large_move_percent: float
    problem: str = ""
    """Why no price is read, and what to set."""


class StatedRange(PriceRange):
    stated_at: AwareDatetime
    outcome: RangeOutcome | None = None


class HorizonRecord(Model):
    horizon_days: int
    held: int
    missed: int
    void: int
    waiting: int


class Forecasts(Model):
    record: tuple[HorizonRecord, ...]
    """Of all that are kept, whatever the limit."""
    ranges: tuple[StatedRange, ...]
    """The newest first."""


class MarketsApi(Transport):
    def watchlist(self) -> Watchlist:
        return Watchlist.model_validate(self.call("GET", "/watchlist"))

    def watch(self, ticker: str) -> Watched:
        """Returns with its first quote, if that can be had within a few seconds."""
        return Watched.model_validate(self.call("POST", "/watchlist", json={"ticker": ticker}))

    def unwatch(self, ticker: str) -> None:
        self.call("DELETE", f"/watchlist/{segment(ticker)}")

    def forecasts(self, *, ticker: str | None = None, limit: int | None = None) -> Forecasts:
        found = self.call("GET", "/forecasts", params={"ticker": ticker, "limit": limit})
        return Forecasts.model_validate(found)
