"""The one door to outside services: cached, counted, and within a deadline."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self, TypeVar

import httpx
from prometheus_client import Counter

from crosspoll_common import providers
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.web import Web
from crosspoll_events.settings import OutsideService
from crosspoll_outside import reading
from crosspoll_outside.allowances import Allowances
from crosspoll_outside.cache import Cache
from crosspoll_outside.failures import OverAllowance, unreadable
from crosspoll_outside.pages import Fetched, Page, printable
from crosspoll_outside.people import People
from crosspoll_outside.readiness import announced
from crosspoll_outside.searches import MAX_QUERY, MAX_RESULTS, SEARCHES, Search, SearchService
from crosspoll_outside.settings import NAMES, OutsideSettings

T = TypeVar("T")

MAX_SECONDS = 30.0
PAGE_SECONDS = 15.0
SEARCH_SECONDS = 8.0
SEARCHES_KEPT = timedelta(minutes=15)
PAGES_KEPT = timedelta(hours=1)

CALLS = Counter("crosspoll_outside_calls", "Look-ups outside.", ["outside", "outcome"])


class Outside:
    """Every failure is a `Problem`. Whether a user allows a service is for the caller to check."""

    def __init__(self, resources: Resources, settings: OutsideSettings) -> None:
        self.settings = settings
        self._cache = Cache(resources.redis, resources.config.secret_key.get_secret_value())
        self._allowances = Allowances(resources.redis, People(resources.log).using)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, resources: Resources, settings: OutsideSettings | None = None
    ) -> AsyncIterator[Self]:
        outside = cls(resources, settings or OutsideSettings.from_environment())
        try:
            async with announced(resources.log.nats, outside.settings):
                yield outside
        finally:
            if "web" in vars(outside):
                await outside.web.aclose()

    @cached_property
    def web(self) -> Web:
        """Made when first needed, since loading the certificate authorities is slow."""
        return Web()

    async def search(
        self,
        service: SearchService,
        query: str,
        *,
        user: str,
        as_of: datetime | None = None,
        limit: int = 5,
    ) -> list[Page]:
        """The best first. With `as_of`, none is dated later, though some may be undated."""
        search = Search(
            " ".join(printable(query).split())[:MAX_QUERY], as_of, min(limit, MAX_RESULTS)
        )
        if search.limit < 1 or not any(map(str.isalnum, search.query)):
            return []

        async def ask(http: httpx.AsyncClient) -> list[str]:
            pages = await SEARCHES[service](http, self.settings, search)
            return [page.model_dump_json() for page in search.select(pages)]

        found = await self.call(
            service, repr(search), ask, user=user, keep=SEARCHES_KEPT, seconds=SEARCH_SECONDS
        )
        return [Page.model_validate_json(page) for page in found]

    async def read(
        self, url: str, *, user: str, via_jina: bool = False, allow_private: bool = False
    ) -> Page:
        site = reading.site_of(url)

        async def by_jina(http: httpx.AsyncClient) -> str:
            return (await reading.jina(http, self.settings, url)).model_dump_json()

        async def directly() -> str:
            fetched = await reading.download(self.web.client(allow_private=allow_private), url)
            return (await asyncio.to_thread(reading.page_in, fetched)).model_dump_json()

        if via_jina and not reading.is_local(url):
            page = await self.call(
                "jina", url, by_jina, user=user, keep=PAGES_KEPT, seconds=PAGE_SECONDS
            )
        else:
            key = f"{allow_private} {url}"
            page = await self._cached("page", site, key, directly, user, PAGES_KEPT, PAGE_SECONDS)
        return Page.model_validate_json(page)

    async def fetch(self, url: str, *, allow_private: bool) -> Fetched:
        """Whatever is there now: it is not cached."""
        async with _watched("page", reading.site_of(url), MAX_SECONDS):
            fetched = await reading.download(self.web.client(allow_private=allow_private), url)
        _count("page", "fetched")
        return fetched

    async def call(
        self,
        service: OutsideService,
        key: str,
        fetch: Callable[[httpx.AsyncClient], Awaitable[T]],
        *,
        user: str,
        keep: timedelta,
        shared: bool = False,
        seconds: float = MAX_SECONDS,
    ) -> T:
        """What `fetch` returned for `key` within `keep`, or else one call of the allowance.

        `fetch` makes one request, to an address of the operator's, and returns plain JSON data
        or raises `Problem` (`json_of` does both). Only public data may be `shared` among users.
        With a `keep` of zero, nothing is cached.
        """
        self.settings.require(service)
        name, seconds = NAMES[service], min(seconds, MAX_SECONDS)

        async def within_allowance() -> T:
            await self._allowances.take(service, self.settings.plan(service), user)
            try:
                return await fetch(self.web.client(allow_private=True))
            except (httpx.HTTPError, httpx.InvalidURL):
                raise unreadable(service) from None
            except Problem as problem:
                if name not in str(problem):  # The network's own know only the host.
                    problem.args = (f"{name}: {problem}",)
                raise

        key = f"{self.settings.address(service)} {key}"
        owner = None if shared else user
        return await self._cached(service, name, key, within_allowance, owner, keep, seconds)

    async def is_shared(self, service: OutsideService, user: str) -> bool:
        """Whether anyone else has named the service."""
        return bool(await self._allowances.others(service, user))

    async def _cached(
        self,
        label: str,
        name: str,
        key: str,
        fetch: Callable[[], Awaitable[T]],
        owner: str | None,
        keep: timedelta,
        seconds: float,
    ) -> T:
        outcome = "cached"

        async def encoded() -> bytes:
            nonlocal outcome
            outcome = "fetched"
            return json.dumps(await fetch()).encode()

        async with _watched(label, name, seconds):
            kept = await self._cache.get(
                f"{label} {key}", encoded, owner=owner, keep=keep, seconds=seconds
            )
        _count(label, outcome)
        value: T = json.loads(kept)
        return value


@asynccontextmanager
async def _watched(label: str, name: str, seconds: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        _count(label, "timeout")
        raise Problem(f"{name} did not answer within {seconds:g} s. Try again later.") from None
    except Problem as problem:
        _count(label, "limited" if isinstance(problem, OverAllowance) else "failed")
        raise


def _count(label: str, outcome: str) -> None:
    CALLS.labels(label, outcome).inc()
    if label != "page" and outcome != "cached":
        providers.note("outside", label, "ok" if outcome == "fetched" else outcome)
