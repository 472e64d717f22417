from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urldefrag, urlsplit


def base_address(text: str, example: str = "http://127.0.0.1:8080") -> str:
    """A service's address as an operator wrote it. It may be shown, so it may hold no key."""
    try:
        url = urlsplit(text.strip())
        sound = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        sound = False
    if not sound or url.username or url.password or url.query or url.fragment:
        raise ValueError(f"write an address such as {example}, with no key in it")
    return url.geturl().rstrip("/")


def host_in(url: str, schemes: Collection[str] = ("http", "https")) -> str:
    """Empty unless it is a URL of one of those schemes."""
    with suppress(ValueError):
        if (parts := urlsplit(url)).scheme in schemes:
            return parts.hostname or ""
    return ""


def page_address(text: str) -> str:
    """Without its fragment. Empty unless it is a web address."""
    url = urldefrag(text).url if host_in(text) else ""
    return url if url.isprintable() else ""
