"""The watchlist, its prices, and the ranges that were stated for prices."""

import re
from datetime import date
from typing import Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.envelope import Event, Firing, Retention
from crosspoll_events.model import Model

MOST_WATCHED = 10
"""One call each a day, of the 25 that a free key has."""
LOWEST_PRICE, HIGHEST_PRICE = 1e-6, 1e9

_TICKER = re.compile(r"[A-Z0-9]{1,10}([.-][A-Z0-9]{1,4}){0,2}")


def ticker_in(typed: str) -> str | None:
    """`$brk.b` is BRK-B, as the SEC writes a class of shares. None if it cannot be a ticker."""
    ticker = re.sub(r"\.([A-C])$", r"-\1", typed.strip().removeprefix("$").upper())
    return ticker if typed.isascii() and _TICKER.fullmatch(ticker) else None


def price_text(price: float) -> str:
    return f"{price:,.2f}" if price >= 1 else f"{price:.4f}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


class PriceQuote(Model):
    """In the currency of the ticker's exchange."""

    ticker: str
    day: date
    """The trading day that the price is from."""
    price: float = Field(ge=LOWEST_PRICE)
    previous_close: float = Field(ge=LOWEST_PRICE)

    @property
    def change_percent(self) -> float:
        return round(100 * (self.price / self.previous_close - 1), 2)


class PriceMove(Model):
    quote: PriceQuote
    may_be_split: bool = False
    """Prices are not adjusted, and this is what a split would do to them."""
    noticed_at: AwareDatetime
    useful_until: AwareDatetime


class PriceRange(Model):
    """With this probability, the close on `until` is from `low` to `high`."""

    ticker: str
    day: date
    """Of the last close that it rests on."""
    close: float
    horizon_days: int
    """Trading days."""
    until: date
    low: float
    high: float
    probability: float

    @property
    def id(self) -> str:
        return f"{self.ticker}:{self.day}:{self.horizon_days}"


class RangeOutcome(Model):
    range_id: str
    verdict: Literal["held", "missed", "void"]
    close: float | None = None
    reason: str = ""
    """Why it is void."""


class TickerWatched(Event):
    """Its price is read now, and after each trading day."""

    retention = Retention.FOREVER

    ticker: str


class TickerUnwatched(Event):
    """It left the watchlist. A card about it is withdrawn."""

    retention = Retention.FOREVER

    ticker: str


class PricesCameDue(Firing):
    """A watched price may have changed, or a range can be scored."""

    retention = Retention.CONTEXT


class QuoteRead(Event):
    """A watched ticker's price, or why there is none."""

    retention = Retention.CONTEXT

    ticker: str
    quote: PriceQuote | None = None
    problem: str = ""
    is_unknown: bool = False
    """The service answered, and has no such ticker."""


class PriceMoved(Event):
    """A watched price changed by `finance.large_move_percent` or more. Once a ticker and day."""

    retention = Retention.CONTEXT

    move: PriceMove


class RangesStated(Event):
    """An answer was given these. Each is scored when its day has passed."""

    retention = Retention.FEEDBACK

    ranges: tuple[PriceRange, ...]


class RangesScored(Event):
    """What became of a ticker's ranges. One that cannot be told yet is left out."""

    retention = Retention.FEEDBACK

    ticker: str
    outcomes: tuple[RangeOutcome, ...] = ()
    problem: str = ""
