"""Stand-ins for the search services, Jina Reader and a web site, over one set of articles.

    with FakeInternet() as internet:
        internet.publish("Bridge reopens", "The Arno bridge reopened on 3 May.")
        ...  # Give a stack `internet.environment`, or an `Outside` `internet.settings()`.

An article's `url` is on `internet.site`, so reading it directly needs `allow_private`. If you give
it another `url`, search for it or read it by Jina, but never directly: that would leave loopback.
"""

import re
import time
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from email.utils import format_datetime
from html import escape

from crosspoll_outside import OutsideSettings
from tests.support.outside import Outside, Reply

KEY = "stand-in-key-4417"


@dataclass
class Article:
    title: str
    text: str
    url: str
    published_at: datetime | None = None
    snippet: str | None = None
    """What searches show, if not the whole text."""

    @property
    def date(self):
        return self.published_at and self.published_at.isoformat()

    @property
    def html(self):
        date = (
            f'<meta property="article:published_time" content="{self.date}">' if self.date else ""
        )
        body = "".join(f"<p>{escape(line)}</p>" for line in self.text.splitlines())
        head = f"<title>{escape(self.title)}</title>{date}"
        return f"<html><head>{head}</head><body><article>{body}</article></body></html>"


class _Service(Outside):
    """It answers after `delay` seconds, and with `status` alone if that is set."""

    def __init__(self, articles=None):
        super().__init__()
        self.articles = [] if articles is None else articles
        self.delay, self.status = 0, None

    def answer(self, request):
        time.sleep(self.delay)
        return Reply({"error": "failed"}, self.status) if self.status else self.serve(request)

    def matching(self, query):
        """Those that share a long word with it, the most first. Dates are not heeded."""
        scored = [(len(_words(query) & _words(f"{a.title} {a.text}")), a) for a in self.articles]
        return [a for score, a in sorted(scored, key=lambda pair: -pair[0]) if score]


class FakeTavily(_Service):
    @property
    def queries(self):
        return [request.json["query"] for request in self.requests]

    def serve(self, request):
        keyless = request.headers["X-Tavily-Access-Mode"] == "keyless"
        if request.headers["Authorization"] != (None if keyless else f"Bearer {KEY}"):
            return Reply({"detail": {"error": f"Bad {request.headers['Authorization']}"}}, 401)
        if (request.method, request.path) != ("POST", "/search"):
            return Reply(status=404)
        results = [
            {"title": a.title, "url": a.url, "content": a.snippet or a.text, "score": 0.8}
            | ({"published_date": format_datetime(a.published_at)} if a.published_at else {})
            for a in self.matching(request.json["query"])
        ]
        return Reply({"results": results[: request.json.get("max_results", 5)], "answer": None})


class _AskedByGet(_Service):
    @property
    def queries(self):
        return [request.query["q"] for request in self.requests]


class FakeNewsApi(_AskedByGet):
    def serve(self, request):
        if request.headers["Authorization"] != KEY:
            return Reply({"status": "error", "code": "apiKeyInvalid", "message": "Invalid"}, 401)
        if request.path != "/v2/everything":
            return Reply(status=404)
        articles = [
            {
                "source": {"id": None, "name": "Example"},
                "author": None,
                "title": a.title,
                "description": a.snippet or a.text,
                "url": a.url,
                "publishedAt": a.date,
                "content": f"{(a.snippet or a.text)[:200]}… [+1200 chars]",
            }
            for a in self.matching(request.query["q"])
        ]
        return Reply({"status": "ok", "totalResults": len(articles), "articles": articles})


class FakeSearxng(_AskedByGet):
    def serve(self, request):
        if request.path != "/search" or request.query.get("format") != "json":
            return Reply(status=404)
        results = [
            {
                "url": a.url,
                "title": a.title,
                "content": a.snippet or a.text,
                "publishedDate": a.date,
            }
            for a in self.matching(request.query["q"])
        ]
        return Reply({"query": request.query["q"], "results": results, "unresponsive_engines": []})


class FakeJina(_Service):
    def serve(self, request):
        data = {"title": "", "content": "Not found", "warning": "Target URL returned error 404"}
        for a in self.articles:
            if a.url.partition("?")[0] == request.path[1:]:
                data = {"title": a.title, "url": a.url, "content": a.text, "publishedTime": a.date}
        return Reply({"code": 200, "status": 20000, "data": data})


class FakeSite(_Service):
    def __init__(self, articles=None):
        super().__init__(articles)
        self.pages = {}

    def put(self, path, content, content_type="text/html"):
        """Serve any text or bytes, and return the URL."""
        body = content.encode() if isinstance(content, str) else content
        self.pages[path] = Reply(body, headers={"Content-Type": content_type})
        return self.url + path

    def serve(self, request):
        return self.pages.get(request.path, Reply(status=404))


class FakeInternet(ExitStack):
    def __enter__(self):
        self.articles = []
        self.services = [
            self.enter_context(kind(self.articles))
            for kind in (FakeTavily, FakeNewsApi, FakeSearxng, FakeJina, FakeSite)
        ]
        self.tavily, self.newsapi, self.searxng, self.jina, self.site = self.services
        return self

    def publish(self, title, text, *, url=None, published_at=None, snippet=None):
        path = f"/articles/{len(self.site.pages)}"
        article = Article(title, text, url or self.site.url + path, published_at, snippet)
        self.site.put(path, article.html)
        self.articles.append(article)
        return article

    def reset(self):
        """A stack still has its cache, so let each test ask something of its own."""
        self.articles.clear()
        for service in self.services:
            service.requests.clear()
            service.scripted.clear()
            service.delay, service.status = 0, None

    @property
    def environment(self):
        return {
            "TAVILY_API_KEY": KEY,
            "NEWSAPI_KEY": KEY,
            "CROSSPOLL_TAVILY_URL": self.tavily.url,
            "CROSSPOLL_NEWSAPI_URL": self.newsapi.url,
            "CROSSPOLL_SEARXNG_URL": self.searxng.url,
            "CROSSPOLL_JINA_URL": self.jina.url,
        } | {
            f"CROSSPOLL_{name}_ALLOWANCE": "unlimited"
            for name in ("TAVILY", "NEWSAPI", "SEARXNG", "JINA")
        }

    def settings(self, **changes):
        stated = {name.lower(): value for name, value in self.environment.items()}
        return OutsideSettings(**stated | changes)


def _words(text):
    return set(re.findall(r"\w{4,}", text.lower())) - {"what", "when", "that", "with", "does"}
