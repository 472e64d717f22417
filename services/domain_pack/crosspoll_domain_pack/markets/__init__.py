"""Prices, the ranges stated for them, and the watchlist."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from crosspoll_common.resources import Resources
from crosspoll_common.service import Worker
from crosspoll_events.evidence import Found


class Company(NamedTuple):
    cik: int
    ticker: str
    name: str


class Markets:
    def __init__(self, outside: Any, resources: Resources | None = None) -> None: ...

    async def companies(self, user: str, outside: Sequence[str]) -> Sequence[Company]:
        return ()

    async def evidence(
        self,
        user: str,
        tickers: Sequence[str],
        *,
        as_of: datetime | None,
        outside: Sequence[str],
        forecast: bool,
    ) -> Found:
        return Found()


CAPABILITIES: Mapping[str, Callable[[Markets, Mapping[str, Any]], Awaitable[dict[str, Any]]]] = {}
"""By name: each takes the `Markets` and a line of JSON, and returns a line of JSON."""


def worker(resources: Resources, markets: Markets) -> Worker:
    async def run(*_: object) -> Any:
        raise NotImplementedError

    return Worker(run, 120)
