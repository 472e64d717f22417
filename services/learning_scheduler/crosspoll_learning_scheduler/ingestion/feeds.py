"""From the bytes of an RSS or Atom feed to its entries. The parser is slow to import: it waits."""

import io
import re
from calendar import timegm
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from typing import Any
from urllib.parse import urljoin

from crosspoll_common.errors import Problem
from crosspoll_outside import Fetched, Page
from crosspoll_outside.extraction import decoded, snippet_text
from crosspoll_outside.pages import page, printable, publisher_of
from crosspoll_outside.reading import MAX_TEXT

MOST_BYTES = 10 * 2**20
NEWEST_ENTRIES = 20

_ROOT = re.compile(r"<(?:\w+:)?(rss|feed|rdf|html|body)[\s>]", re.IGNORECASE)
_AMPERSAND = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.DOTALL)
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Entry:
    page: Page
    """With as much of its text as the feed gives."""
    is_section: bool = False
    """Other entries lead to the same page, as in a list of releases."""


@dataclass(frozen=True)
class Feed:
    title: str
    entries: list[Entry]
    """The newest first."""


def is_feed(fetched: Fetched) -> bool:
    """By its content, since servers label feeds as anything."""
    return _root_of(decoded(fetched.content[: 2**14], fetched.charset)) is not None


def feed_in(fetched: Fetched) -> Feed:
    """It takes CPU time, so call it off the event loop."""
    site = publisher_of(fetched.url)
    if len(fetched.content) > MOST_BYTES:
        raise Problem(f"The feed at {site} is over the limit of {MOST_BYTES // 2**20} MB.")
    text = printable(decoded(fetched.content, fetched.charset))
    if (root := _root_of(text)) is None:
        raise Problem(f"What {site} sent is not an RSS or Atom feed. Check the address.")
    # Without what precedes the root, it can declare no entity and no second encoding.
    parsed = _parsed(_AMPERSAND.sub(_mended, text[root:]))
    if parsed is None or (parsed.bozo and not parsed.entries):
        raise Problem(f"The feed at {site} is cut short or garbled. Try again later.")
    # Never from the feed's own path, which may be a secret.
    home = _link(urljoin(fetched.url, "/"), parsed.feed.get("link") or "/")
    dated = sorted(parsed.entries, key=lambda entry: _date(entry) or _UNDATED, reverse=True)
    linked = [(link, entry) for entry in dated if (link := _link_of(entry, home, fetched.url))]
    if parsed.entries and not linked:
        raise Problem(f"No entry of the feed at {site} has a link, so none could be cited.")
    sharing = Counter(link.partition("#")[0] for link, _ in linked)
    entries = [
        Entry(_page(link, entry), is_section=sharing[link.partition("#")[0]] > 1)
        for link, entry in linked[:NEWEST_ENTRIES]
    ]
    return Feed(page(_words(parsed.feed.get("title_detail")), fetched.url, "").title, entries)


def _root_of(text: str) -> int | None:
    found = _ROOT.search(text)
    return found.start() if found and found[1].lower() in ("rss", "feed", "rdf") else None


def _mended(found: re.Match[str]) -> str:
    """The parser would garble a bare ampersand, and give up on half of a surrogate pair."""
    if found[0] == "&":
        return "&amp;"
    return "" if found[0].startswith("&#") and unescape(found[0]) == "\ufffd" else found[0]


def _parsed(markup: str) -> Any:
    import feedparser  # type: ignore[import-untyped]

    # Given a string or bytes, it would take them for a URL to fetch or a path to open.
    stream = io.BytesIO(markup.encode())
    headers = {"content-type": "application/xml; charset=utf-8"}
    with suppress(Exception):  # Its lenient parser fails in many ways on what is not quite XML.
        return feedparser.parse(
            stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    return None


def _link_of(entry: Any, home: str, feed_url: str) -> str:
    stated = entry.get("feedburner_origlink") or entry.get("link") or ""
    is_mere_id = entry.get("guidislink") and not entry.get("links") and "/" not in stated
    link = _link(home, stated) if stated and not is_mere_id else ""
    return "" if link.startswith(feed_url.partition("#")[0] + "#") or link == feed_url else link


def _link(base: str, reference: str) -> str:
    with suppress(ValueError):
        if publisher_of(link := urljoin(base, reference.strip().replace(" ", "%20"))):
            return link
    return ""


def _page(link: str, entry: Any) -> Page:
    texts = map(_words, [*entry.get("content", ()), entry.get("summary_detail")])
    found = page(_words(entry.get("title_detail")), link, max(texts, key=len)[:MAX_TEXT])
    return found.model_copy(update={"published_at": _date(entry)})


def _words(detail: Any) -> str:
    if not detail:
        return ""
    return str(snippet_text(detail.value) if "html" in detail.type else detail.value)


def _date(entry: Any) -> datetime | None:
    stated = dict(entry)  # The entry itself would warn, and give the one date for the other.
    if time := stated.get("published_parsed") or stated.get("updated_parsed"):
        with suppress(ValueError, OverflowError):
            return datetime.fromtimestamp(timegm(time), UTC)
    return None
