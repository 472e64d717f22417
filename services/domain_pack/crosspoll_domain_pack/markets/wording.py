"""Prices and ranges as sentences, each of which can be quoted alone."""

from datetime import date, datetime

from crosspoll_domain_pack.markets.ranges import looks_like_split
from crosspoll_domain_pack.markets.sessions import closes_at
from crosspoll_events.evidence import Evidence
from crosspoll_events.markets import PriceQuote, PriceRange, day_text, price_text

PUBLISHER = "alphavantage.co"
# In the words that people ask in, so that the right horizon ranks first.
SPANS = {1: "the next trading day", 5: "the next week", 20: "the next month"}


def of_quote(quote: PriceQuote, name: str, now: datetime) -> Evidence:
    change = quote.change_percent
    direction = f"{'up' if change > 0 else 'down'} {abs(change):.2f}%" if change else "unchanged"
    is_split = looks_like_split(quote.previous_close, quote.price)
    text = (
        f"The share price of {name} was {price_text(quote.price)} on {day_text(quote.day)}, "
        f"{direction} from the previous close of {price_text(quote.previous_close)}"
        f"{', which may be due to a share split' if is_split else ''}."
    )
    return _evidence(f"Alpha Vantage: the price of {quote.ticker}", text, quote.day, now)


def of_range(stated: PriceRange, name: str, now: datetime) -> Evidence:
    span = SPANS[stated.horizon_days]
    text = (
        f"The forecast for {name} over {span}, going by its recent volatility, is a close "
        f"between {price_text(stated.low)} and {price_text(stated.high)} on "
        f"{day_text(stated.until)}, with a probability of {stated.probability:.0%}."
    )
    title = f"crosspoll's range for {stated.ticker} over {span}, from Alpha Vantage's closes"
    return _evidence(title, text, stated.day, now)


def _evidence(title: str, text: str, day: date, now: datetime) -> Evidence:
    return Evidence(
        kind="data",
        title=title,
        url=f"https://www.{PUBLISHER}/",
        text=text,
        publisher=PUBLISHER,
        published_at=min(closes_at(day), now),
        pinned=True,
    )
