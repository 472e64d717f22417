"""`crosspoll pack run finance market_data` and `prediction`: a line of JSON in, and one out."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import date, datetime
from typing import Annotated, TypeVar

from pydantic import AliasChoices, BeforeValidator, Field, ValidationError

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.markets.quoting import Markets
from crosspoll_domain_pack.markets.ranges import LONGEST_HORIZON, PROBABILITY, bounds, range_for
from crosspoll_domain_pack.markets.sessions import closes_at
from crosspoll_domain_pack.pack import Line
from crosspoll_events.markets import HIGHEST_PRICE, LOWEST_PRICE, ticker_in
from crosspoll_events.model import Model

NOBODY = ""
"""Whoever runs the command has named the ticker, and needs no account."""

Price = Annotated[float, Field(ge=LOWEST_PRICE, le=HIGHEST_PRICE, strict=True)]


def _ticker(typed: object) -> str:
    if not (ticker := isinstance(typed, str) and ticker_in(typed)):
        raise ValueError("it is not a ticker")
    return ticker


class _Quoting(Model):
    ticker: Annotated[str, BeforeValidator(_ticker)]
    as_of: Annotated[date, Field(ge=date(1900, 1, 1), lt=date(3000, 1, 1))] | None = None

    @property
    def end(self) -> datetime | None:
        return closes_at(self.as_of) if self.as_of else None


class _Ahead(Model):
    horizon_days: int = Field(
        default=5,
        ge=1,
        le=LONGEST_HORIZON,
        strict=True,
        validation_alias=AliasChoices("horizonDays", "horizon"),
    )


class _FromTicker(_Quoting, _Ahead):
    pass


class _FromCloses(_Ahead):
    closes: list[Price] = Field(max_length=100_000)


M = TypeVar("M", bound=Model)


async def market_data(markets: Markets, line: Line) -> Line:
    wanted = _read(_Quoting, line, '{"ticker": "AAPL"}')
    try:
        quote = await markets.quote(NOBODY, wanted.ticker, wanted.end)
    except Problem as problem:
        return {"ticker": wanted.ticker, "problem": f"Quote unavailable. {problem}"}
    return quote.model_dump(mode="json") | {"changePercent": quote.change_percent}


async def prediction(markets: Markets, line: Line) -> Line:
    example = '{"ticker": "AAPL", "horizonDays": 5} or {"closes": [101.5, 102.25, ...]}'
    if "closes" in line:
        return _from_closes(_read(_FromCloses, line, example))
    wanted = _read(_FromTicker, line, example)
    try:
        closes = await markets.closes(NOBODY, wanted.ticker, wanted.end)
        return range_for(wanted.ticker, closes, wanted.horizon_days).model_dump(mode="json")
    except Problem as problem:
        return {"ticker": wanted.ticker, "problem": str(problem)}


CAPABILITIES: Mapping[str, Callable[[Markets, Line], Awaitable[Line]]] = {
    "market_data": market_data,
    "prediction": prediction,
}
"""A line of the wrong form is a `Problem`. One that has no answer gets a `problem` field."""


def _from_closes(given: _FromCloses) -> Line:
    try:
        low, high = bounds(given.closes, given.horizon_days)
    except Problem as problem:
        return {"problem": str(problem)}
    stated = {"low": low, "high": high, "probability": PROBABILITY}
    return {"close": given.closes[-1], "horizonDays": given.horizon_days} | stated


def _read(form: type[M], line: Line, example: str) -> M:
    try:
        return form.model_validate(line)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ').lower()}"
        raise Problem(f"It needs the form {example} ({fault[:200]}).") from None
