"""What a search or a fetch brings back."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from pydantic import AwareDatetime

from crosspoll_events.model import Model

MAX_URL = 2_000
MAX_TITLE = 300
# Controls, halves of pairs, and what no reader sees: zero widths, overrides and tag characters.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u00ad\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\ufffe\uffff"
    "\U000e0000-\U000e007f]"
)


class Page(Model):
    title: str
    url: str
    text: str
    publisher: str = ""
    """The host, without `www.`."""
    published_at: AwareDatetime | None = None


@dataclass(frozen=True)
class Fetched:
    url: str
    """After redirects."""
    content_type: str
    """In lower case, without parameters."""
    content: bytes
    charset: str | None = None
    """As the server declared it."""


def page(title: str, url: str, text: str, published: object = None) -> Page:
    publisher = publisher_of(url)
    return Page(
        title=" ".join(printable(title).split())[:MAX_TITLE] or publisher,
        url=url,
        text=printable(text).strip(),
        publisher=publisher,
        published_at=instant(published),
    )


def publisher_of(url: str) -> str:
    """Empty unless it is a web address that is fit to be shown as a link."""
    if len(url) > MAX_URL or not url.isprintable() or re.search(r'[\s\\<>"]', url):
        return ""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or "@" in parts.netloc or parts.port == 0:
            return ""
    except ValueError:
        return ""
    return (parts.hostname or "").rstrip(".").removeprefix("www.")


def printable(text: str) -> str:
    return _UNSEEN.sub("", text)


def instant(stated: object) -> datetime | None:
    """From ISO 8601 or an email's format. With no zone, it is taken as UTC."""
    if isinstance(stated, str):
        for parse in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                time = parse(stated.strip())
                return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return None
