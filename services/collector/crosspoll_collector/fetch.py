"""Gets a source's bytes, from the web or from disk.

A feed's URL is its password, so no message here names more of it than the host. Requests go
through httpcore, the layer under httpx: it lets us choose the address to connect to, and it has
no cookie jar to share between people and no log of URLs.
"""

import asyncio
import base64
import ipaddress
import logging
import socket
import ssl
import stat
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpcore
import httpx

from crosspoll_collector.readers import MAX_BYTES, too_large
from crosspoll_common.errors import Problem

_MAX_REDIRECTS = 5
_CONNECT_SECONDS = 8
_REDIRECTS = {301, 302, 303, 307, 308}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_HEADERS = {"User-Agent": "crosspoll", "Accept": "text/calendar, */*", "Accept-Encoding": "gzip"}
_REFUSALS = {
    401: "asks for a sign-in. Use the secret iCal address, or put user:password@ in the URL",
    403: "refuses access. Check that the calendar is still shared, and copy its address again",
    404: "has nothing at this address. Copy the calendar's address again",
    410: "no longer has this calendar. Publish it again, and copy its new address",
    429: "says it is asked too often. Try again later",
}

# At DEBUG, httpcore logs response headers, and a Location is as secret as the URL itself.
logging.getLogger("httpcore").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Download:
    content: bytes
    etag: str = ""


def normalise_url(text: str) -> str:
    """The URL to store. `webcal://` stays as it is: it means https, or http if that is all."""
    scheme, _, rest = text.strip().strip("<>\"'").partition("://")
    scheme = "https" if scheme.lower() == "webcals" else scheme.lower()
    url = f"{scheme}://{rest}"
    if scheme not in {"http", "https", "webcal"} or not _parse(url):
        raise Problem("This is not a feed's address. Give a URL that starts https:// or webcal://.")
    return url


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


class Fetcher:
    def __init__(self, *, deadline: float = 30, tls: ssl.SSLContext | None = None) -> None:
        self._deadline = deadline
        tls = tls or httpx.create_ssl_context()
        # Two pools, so that a connection made with the permission is never reused without it.
        self._pools = {
            allow_private: httpcore.AsyncConnectionPool(
                tls,
                max_connections=100,
                keepalive_expiry=60,
                network_backend=_Dialer(allow_private),
            )
            for allow_private in (False, True)
        }

    async def get(self, url: str, *, allow_private: bool, etag: str = "") -> Download | None:
        """The feed, or None if it still matches `etag`. Raises `Problem`."""
        target, pool = httpx.URL(normalise_url(url)), self._pools[allow_private]
        try:
            async with asyncio.timeout(self._deadline):
                for _ in range(_MAX_REDIRECTS + 1):
                    answer = await _ask(pool, target, etag)
                    if not isinstance(answer, httpx.URL):
                        return answer
                    target = answer
        except (TimeoutError, httpcore.TimeoutException):
            raise Problem(
                f"{target.host} timed out after {self._deadline:g} seconds. Try again later."
            ) from None
        except (httpcore.NetworkError, httpcore.ProtocolError, OSError, zlib.error) as error:
            raise Problem(_explain(error, target.host)) from None
        raise Problem(
            f"{target.host} redirects more than {_MAX_REDIRECTS} times, perhaps to a sign-in page. "
            "Use the calendar's secret or published iCal address."
        )

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Problem(f"{path} is a folder. Name a calendar or task file inside it.")
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{path} is a pipe or a device. Save its content to a file first.")
        if status.st_size > MAX_BYTES:
            raise too_large()
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # If it has grown since, the reader refuses it.
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Problem(f"There is no file at {path}. Check the path.") from None
    except PermissionError:
        raise Problem(f"No permission to read {path}. Let this account read it.") from None
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}. Check the path and disk.") from None


class _Dialer(httpcore.AnyIOBackend):
    """Connects to the very addresses that it checked, so a second DNS answer cannot differ."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private

    async def connect_tcp(
        self, host: str, port: int, *args: Any, **kwargs: Any
    ) -> httpcore.AsyncNetworkStream:
        *others, last = await self._addresses(host, port)
        for address in others:
            try:
                return await super().connect_tcp(address, port, _CONNECT_SECONDS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port)

    async def _addresses(self, host: str, port: int) -> list[str]:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                host, port, type=socket.SOCK_STREAM
            )
        except (socket.gaierror, UnicodeError):
            raise Problem(f"Cannot find {host} (DNS). Check the address and network.") from None
        # IPv4 first: a broken IPv6 route would use up the deadline.
        addresses = [str(entry[4][0]) for entry in sorted(found, key=lambda entry: entry[0])]
        if not self._allow_private and not all(map(is_public, addresses)):
            raise Problem(
                f"{host} is a private or local address, which this account may not read. "
                "Use a public address, or upload the file."
            )
        return addresses


async def _ask(
    pool: httpcore.AsyncConnectionPool, url: httpx.URL, etag: str
) -> Download | httpx.URL | None:
    """One request, whose answer is the feed, a redirect, or "unchanged"."""
    if url.scheme == "webcal":
        try:
            return await _ask(pool, url.copy_with(scheme="https"), etag)
        except httpcore.ConnectError as error:
            if _is_certificate_failure(error):
                raise
            return await _ask(pool, url.copy_with(scheme="http"), etag)

    headers = {"Host": url.netloc.decode(), **_HEADERS}
    if etag:
        headers["If-None-Match"] = etag
    if url.userinfo:
        secret = base64.b64encode(f"{url.username}:{url.password}".encode())
        headers["Authorization"] = f"Basic {secret.decode()}"
    target = httpcore.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    async with pool.stream("GET", target, headers=list(headers.items())) as response:
        said = httpx.Headers(response.headers)
        if response.status == 304 and etag:
            await response.aread()  # Empty, but only a finished exchange frees its connection.
            return None
        if response.status in _REDIRECTS:
            return _redirected(url, said.get("Location", ""))
        if response.status not in {200, 203}:
            reason = _REFUSALS.get(response.status, "did not send the calendar. Try again later")
            raise Problem(f"{url.host} {reason} (HTTP {response.status}).")
        tag = said.get("ETag", "")
        reusable = tag.isascii() and tag.isprintable() and len(tag) <= 200
        return Download(await _body(response, said), tag if reusable else "")


async def _body(response: httpcore.Response, headers: httpx.Headers) -> bytes:
    if int(headers.get("Content-Length", "0")) > MAX_BYTES:
        raise too_large()
    body = bytearray()
    async for chunk in response.aiter_stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large()
    if headers.get("Content-Encoding", "").lower() not in {"gzip", "x-gzip", "deflate"}:
        return bytes(body)
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # Takes a gzip or a zlib header.
    content = await asyncio.to_thread(inflater.decompress, body, MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise too_large()
    if not inflater.eof:
        raise zlib.error("cut short")
    return content


def _parse(text: str, base: httpx.URL | None = None) -> httpx.URL | None:
    try:
        url = base.join(text) if base else httpx.URL(text)
        return url if url.host and "%" not in url.host and 0 <= (url.port or 0) < 2**16 else None
    except (httpx.InvalidURL, ValueError):
        return None


def _redirected(url: httpx.URL, location: str) -> httpx.URL:
    target = _parse(location, url) if location else None
    if target is None or target.scheme not in {"http", "https", "webcal"}:
        raise Problem(f"{url.host} redirects to no web address. Copy the calendar's address again.")
    # The password follows only within its host, and never from https to http.
    same_place = (target.host, target.port) == (url.host, url.port)
    if same_place and target.scheme in {url.scheme, "https"} and not target.userinfo:
        return target.copy_with(userinfo=url.userinfo)
    return target


def _causes(error: BaseException | None) -> Iterable[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _is_certificate_failure(error: Exception) -> bool:
    return any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error))


def _explain(error: Exception, host: str) -> str:
    if _is_certificate_failure(error):
        return (
            f"The TLS certificate of {host} is not trusted. "
            "Have it renewed, or name your own authority in SSL_CERT_FILE."
        )
    if not isinstance(error, httpcore.ConnectError):
        return f"The answer from {host} was cut short or garbled. Try again later."
    if any(isinstance(cause, ssl.SSLError) for cause in _causes(error)):
        return f"Cannot speak TLS with {host}. Check the port, and whether it serves https."
    return f"Cannot connect to {host}. Check the address and the network."
