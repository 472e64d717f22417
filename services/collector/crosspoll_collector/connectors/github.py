"""Pull requests that wait for the person's review, from GitHub's search."""

from typing import Any

import httpx

from crosspoll_collector.connectors import Connector, Errand, Options, Reading, api
from crosspoll_collector.readers.text import one_line, short_hash
from crosspoll_common.errors import Problem
from crosspoll_events.agenda import Review

_PAGE_SIZE = 100
_MAX_RESULTS = 1_000  # GitHub's own limit on a search.
_MAX_PAGES = 40
_MAX_LINK = 2_000


class GitHubOptions(Options):
    token: api.Token
    """A personal access token that can see your repositories."""
    url: api.Server = ""
    """The address of your GitHub Enterprise server."""
    teams: bool = True
    """Whether a request to one of your teams counts."""
    name: str = ""
    """What to call this source. A second account needs one."""

    @property
    def enterprise(self) -> httpx.URL | None:
        url = httpx.URL(self.url)
        return None if url.host in {"", "github.com", "api.github.com"} else url


class _User(api.Wire):
    login: str = ""


class _PullRequest(api.Wire):
    number: int
    title: str
    html_url: str = ""
    repository_url: str = ""
    user: _User = _User()
    draft: bool = False


class _Page(api.Wire):
    items: list[Any]
    total_count: int = 0
    incomplete_results: bool = False


async def _read(options: GitHubOptions, errand: Errand) -> Reading:
    items, warnings = await _search(options, errand)
    reviews, skipped = api.convert_each(items, _review, titled_by="title")
    server = options.enterprise
    return Reading(
        kind="reviews",
        name=api.short_name(options.name or (server.host if server else "GitHub")),
        reviews=tuple({review.id: review for review in sorted(reviews, key=_order)}.values()),
        warnings=tuple(sorted(warnings | skipped)),
    )


async def _search(options: GitHubOptions, errand: Errand) -> tuple[list[Any], set[str]]:
    server = options.enterprise
    client = errand.web if server else errand.service
    url = _first_page(_api_of(server) if server else errand.config.github_url, options.teams)
    headers = {
        "Authorization": f"Bearer {options.token.get_secret_value()}",
        "Accept": "application/vnd.github+json",
    }
    items, warnings, totals = [], set(), set()
    for _ in range(_MAX_PAGES):
        response = await api.send(client, "GET", url, headers=headers)
        page = _page(response)
        items += page.items
        totals.add(page.total_count)
        # If the list shrank between two pages, a request has slid from the later to the earlier.
        if page.incomplete_results or len(totals) > 1:
            raise Problem("GitHub's search gave only a part of its results. Try again later.")
        if response.headers.get("X-GitHub-SSO", "").startswith("partial-results"):
            warnings.add("Skipped organisations that use single sign-on: authorise the token.")
        if "next" not in response.links:
            return items, warnings
        following = api.web_address(response.links["next"]["url"], url)
        if not (following and api.same_origin(following, url)):
            raise Problem(f"{url.host} has its next page on another server. Check the address.")
        url = following
    raise Problem(f"{url.host} sends pages without end. Try again later.")


def _api_of(server: httpx.URL) -> str:
    """People give the address that they browse. A server has its API under /api/v3."""
    is_api = server.host.startswith("api.") or server.path.startswith("/api/")
    return str(server if is_api else server.join("/api/v3"))


def _first_page(base: str, teams: bool) -> httpx.URL:
    asked = "review-requested" if teams else "user-review-requested"
    query = f"is:pr is:open archived:false {asked}:@me"
    return httpx.URL(
        f"{base.rstrip('/')}/search/issues",
        params={"q": query, "sort": "created", "order": "asc", "per_page": _PAGE_SIZE},
    )


def _page(response: httpx.Response) -> _Page:
    if response.status_code == 401:
        raise Problem("GitHub does not accept the token. Make a new one, and add the source again.")
    if response.status_code == 403 and _is_rate_limited(response):
        raise Problem("GitHub's rate limit is used up. Try again later.")
    if response.status_code in {403, 422}:
        raise Problem(
            f"GitHub does not let this token search (HTTP {response.status_code}). "
            "Give it read access to pull requests."
        )
    page = api.parsed(_Page, response)
    if page.total_count > _MAX_RESULTS:
        raise Problem(
            f"Over {_MAX_RESULTS:,} reviews are requested, which is more than GitHub lists. "
            "Add the source again with teams=false."
        )
    return page


def _is_rate_limited(response: httpx.Response) -> bool:
    return (
        response.headers.get("X-RateLimit-Remaining") == "0"
        or "Retry-After" in response.headers
        or b"rate limit" in response.content
    )


def _review(item: Any) -> Review | None:
    pull = _PullRequest.model_validate(item)
    if pull.draft:
        return None
    is_link = api.web_address(pull.html_url) and one_line(pull.html_url, _MAX_LINK) == pull.html_url
    return Review(
        id=short_hash(pull.repository_url or pull.html_url, str(pull.number)),
        reference=api.short_name(f"#{pull.number}"),
        title=one_line(pull.title),
        url=pull.html_url if is_link else "",
        repository=one_line(pull.repository_url.partition("/repos/")[2]),
        author=api.short_name(pull.user.login),
    )


def _order(review: Review) -> tuple[str, int, str]:
    return review.repository, len(review.reference), review.reference


CONNECTOR = Connector(
    summary="Pull requests that wait for your review on GitHub",
    options=GitHubOptions,
    read=_read,
    identity=lambda options: f"{getattr(options.enterprise, 'host', '')} {options.name}".strip(),
)
