"""Gets a source's bytes, from the web or from disk."""

import asyncio
import hashlib
import re
import stat
from dataclasses import dataclass
from pathlib import Path

import httpx

from crosspoll_collector.readers import MAX_BYTES, too_large
from crosspoll_common.errors import Problem
from crosspoll_common.web import MAX_REDIRECTS, NoConnection, TooLarge, Web

_STAMP = re.compile(rb"\nDTSTAMP:[0-9TZ]+\r?(?=\n)")
_EDGE_OF_AN_EVENT = re.compile(rb"\n(?:BEGIN|END):VEVENT\r?(?=\n)")
_REDIRECTS = {301, 302, 303, 307, 308}
_REFUSALS = {
    401: "asks for a sign-in. Use the secret iCal address, or put user:password@ in the URL",
    403: "refuses access. Check that the calendar is still shared, and copy its address again",
    404: "has nothing at this address. Copy the calendar's address again",
    410: "no longer has this calendar. Publish it again, and copy its new address",
    429: "says it is asked too often. Try again later",
}


@dataclass(frozen=True)
class Download:
    content: bytes
    etag: str = ""

    def fingerprint(self) -> bytes:
        """Some feeds have no ETag, and stamp and shuffle their events anew for each download."""
        pieces = _EDGE_OF_AN_EVENT.split(_STAMP.sub(b"", self.content))
        return hashlib.sha256(b"\0".join(sorted(pieces))).digest()


def normalise_url(text: str) -> str:
    """The URL to store. `webcal://` stays as it is: it means https, or http if that is all."""
    scheme, _, rest = text.strip().strip("<>\"'").partition("://")
    scheme = "https" if scheme.lower() == "webcals" else scheme.lower()
    url = f"{scheme}://{rest}"
    if scheme not in {"http", "https", "webcal"} or not _parse(url):
        raise Problem("This is not a feed's address. Give a URL that starts https:// or webcal://.")
    return url


class Fetcher:
    def __init__(self, web: Web, *, deadline: float = 30) -> None:
        self._web, self._deadline = web, deadline

    async def get(self, url: str, *, allow_private: bool, etag: str = "") -> Download | None:
        """The feed, or None if it still matches `etag`. Raises `Problem`."""
        target = httpx.URL(normalise_url(url))
        try:
            async with asyncio.timeout(self._deadline):
                for _ in range(MAX_REDIRECTS + 1):
                    answer = await _ask(self._web.client(allow_private=allow_private), target, etag)
                    if not isinstance(answer, httpx.URL):
                        return answer
                    target = answer
        except TimeoutError:
            raise Problem(
                f"{target.host} timed out after {self._deadline:g} seconds. Try again later."
            ) from None
        except TooLarge:
            raise too_large() from None
        except (httpx.RemoteProtocolError, httpx.InvalidURL):  # httpx reads the Location too.
            raise _no_web_address(target) from None
        raise Problem(
            f"{target.host} redirects more than {MAX_REDIRECTS} times, perhaps to a sign-in page. "
            "Use the calendar's secret or published iCal address."
        )


def read_file(path: Path, most_bytes: int = MAX_BYTES) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Problem(f"{path} is a folder. Name a file inside it.")
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{path} is a pipe or a device. Save its content to a file first.")
        if status.st_size > most_bytes:
            raise too_large(most_bytes)
        with path.open("rb") as file:
            return file.read(most_bytes + 1)  # If it has grown since, the reader refuses it.
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Problem(f"There is no file at {path}. Check the path.") from None
    except PermissionError:
        raise Problem(f"No permission to read {path}. Let this account read it.") from None
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}. Check the path and disk.") from None


async def _ask(client: httpx.AsyncClient, url: httpx.URL, etag: str) -> Download | httpx.URL | None:
    """One request, whose answer is the feed, a redirect, or "unchanged"."""
    if url.scheme == "webcal":
        try:
            return await _ask(client, url.copy_with(scheme="https"), etag)
        except NoConnection:
            return await _ask(client, url.copy_with(scheme="http"), etag)

    headers = {"Accept": "text/calendar, */*"} | ({"If-None-Match": etag} if etag else {})
    response = await client.get(url, headers=headers)
    status = response.status_code
    if status == 304 and etag:
        return None
    if status in _REDIRECTS:
        return _redirected(url, response.headers.get("Location", ""))
    if status not in {200, 203}:
        reason = _REFUSALS.get(status, "did not send the calendar. Try again later")
        raise Problem(f"{url.host} {reason} (HTTP {status}).")
    tag = response.headers.get("ETag", "")
    reusable = tag.isascii() and tag.isprintable() and len(tag) <= 200
    return Download(response.content, tag if reusable else "")


def _parse(text: str, base: httpx.URL | None = None) -> httpx.URL | None:
    try:
        url = base.join(text) if base else httpx.URL(text)
        return url if url.host and "%" not in url.host and 0 <= (url.port or 0) < 2**16 else None
    except (httpx.InvalidURL, ValueError):
        return None


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    target = _parse(location, url) if location else None
    if target is None or target.scheme not in {"http", "https", "webcal"}:
        raise _no_web_address(url)
    # The password follows only within its host, and never from https to http.
    same_place = (target.host, target.port) == (url.host, url.port)
    if same_place and target.scheme in {url.scheme, "https"} and not target.userinfo:
        return target.copy_with(userinfo=url.userinfo)
    return target


def _no_web_address(url: httpx.URL) -> Problem:
    return Problem(f"{url.host} redirects to no web address. Copy the calendar's address again.")
