"""How each search service is asked, and how its results are read."""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import httpx

from crosspoll_common.errors import Problem
from crosspoll_outside.extraction import snippet_text
from crosspoll_outside.failures import json_of, unreadable
from crosspoll_outside.pages import Page, page, publisher_of
from crosspoll_outside.settings import OutsideSettings

SearchService = Literal["tavily", "newsapi", "searxng"]

MAX_QUERY = 400
MAX_RESULTS = 20
MAX_SNIPPET = 4_000
_MAX_READ = 50
_CUT_SHORT = re.compile(r"\[\+\d+ chars\]$")
_WHOLE_SENTENCES = re.compile(r".*[.!?](?=\s)", re.S)
_FILLER = re.compile(
    r"a|about|an|and|any|are|as|at|be|been|by|can|could|did|do|does|for|from|happened|has|have|how"
    r"|i|in|is|it|its|latest|me|my|news|not|of|on|or|recent|should|tell|that|the|there|this|to"
    r"|today|was|were|what|what's|when|where|which|who|why|will|with|would"
)


@dataclass(frozen=True)
class Search:
    query: str
    as_of: datetime | None
    limit: int

    def select(self, pages: Iterable[Page]) -> list[Page]:
        """An undated page stays: whether it may count is for the caller to say."""
        kept: dict[str, Page] = {}
        for found in pages:
            late = self.as_of and found.published_at and found.published_at > self.as_of
            if found.publisher and found.text and not late:
                kept.setdefault(found.url.partition("#")[0], found)
        return list(kept.values())[: self.limit]


async def tavily(http: httpx.AsyncClient, settings: OutsideSettings, search: Search) -> list[Page]:
    key = settings.tavily_api_key.get_secret_value()
    headers = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
    body = {"query": search.query, "search_depth": "basic", "max_results": search.limit}
    if search.as_of:
        # Only its news carry dates. It takes whole days, so the last is trimmed here.
        end = search.as_of.astimezone(UTC).date() + timedelta(days=1)
        body |= {"topic": "news", "end_date": end.isoformat(), "max_results": MAX_RESULTS}
    response = await http.post(
        f"{settings.crosspoll_tavily_url}/search", json=body, headers=headers
    )
    if not key and response.status_code in (401, 403, 429):
        raise Problem(
            "Tavily answers no more without a key for now. "
            "Try again later, or ask the operator to set TAVILY_API_KEY."
        )
    results = _results("tavily", json_of("tavily", response), "results")
    return [_page(result, _text(result, "content"), "published_date") for result in results]


async def newsapi(http: httpx.AsyncClient, settings: OutsideSettings, search: Search) -> list[Page]:
    query = {"q": keywords(search.query), "sortBy": "relevancy", "pageSize": str(MAX_RESULTS)}
    if search.as_of:
        query["to"] = search.as_of.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S")
    response = await http.get(
        f"{settings.crosspoll_newsapi_url}/v2/everything",
        params=query,
        headers={"Authorization": settings.newsapi_key.get_secret_value()},
    )
    articles = _results("newsapi", json_of("newsapi", response), "articles")
    return [
        _page(article, _summary(article), "publishedAt")
        for article in articles
        if article.get("title") != "[Removed]"
    ]


async def searxng(http: httpx.AsyncClient, settings: OutsideSettings, search: Search) -> list[Page]:
    # To SearXNG, a word that starts so chooses an engine, a language, a timeout or a redirect.
    words = re.sub(r"(?<!\S)[!:<]+", "", search.query)
    query = {"q": words, "format": "json"} | (
        {"categories": "general,news"} if search.as_of else {}
    )
    response = await http.get(f"{settings.crosspoll_searxng_url}/search", params=query)
    if response.status_code == 403:
        raise Problem(
            "SearXNG will not answer in JSON. Ask the operator to add json to its search.formats."
        )
    body = json_of("searxng", response)
    results = _results("searxng", body, "results")
    if not results and body.get("unresponsive_engines"):
        raise Problem(
            "SearXNG's engines did not answer. "
            "Try again later, or ask the operator to look at its /stats page."
        )
    return [_page(result, _text(result, "content"), "publishedDate") for result in results]


SEARCHES: dict[
    SearchService, Callable[[httpx.AsyncClient, OutsideSettings, Search], Awaitable[list[Page]]]
] = {"tavily": tavily, "newsapi": newsapi, "searxng": searxng}


def keywords(query: str) -> str:
    """NewsAPI wants every word in an article, and reads quotes, signs and AND as operators."""
    words = re.findall(r"\w+(?:[.'&-]\w+)*", query.replace("\u2019", "'"))
    telling = [
        word.removesuffix("'s")
        for word in words
        if not _FILLER.fullmatch(word.lower()) or word in ("IT", "WHO")
    ]
    return " ".join(telling) or " ".join(words).lower()


def _results(service: SearchService, body: dict[str, Any], field: str) -> list[dict[str, Any]]:
    if not isinstance(results := body.get(field), list):
        raise unreadable(service)
    return [result for result in results[:_MAX_READ] if isinstance(result, dict)]


def _text(result: dict[str, Any], field: str) -> str:
    value = result.get(field)
    return snippet_text(value[:MAX_SNIPPET]).strip() if isinstance(value, str) else ""


def _summary(article: dict[str, Any]) -> str:
    description = _text(article, "description")
    opening = _text(article, "content")
    if _CUT_SHORT.search(opening):  # Half a sentence, or half a number, must not be quoted.
        opening = whole[0] if (whole := _WHOLE_SENTENCES.match(opening)) else ""
    if description.rstrip(".… ") in opening:
        return opening or description
    return description if opening.rstrip(".… ") in description else f"{description}\n{opening}"


def _page(result: dict[str, Any], text: str, dated_by: str) -> Page:
    url = str(result.get("url")).strip().replace(" ", "%20")
    return page(
        _text(result, "title"), url if publisher_of(url) else "", text, result.get(dated_by)
    )
