"""Requests to addresses that a user gave, which must not reach the server's own network.

Such a URL is often a password, so no message here names more of it than the host.
"""

import asyncio
import ipaddress
import logging
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpcore
import httpx

from crosspoll_common.errors import Problem

MAX_BYTES = 32 * 2**20
MAX_LINE_BYTES = 2**16
MAX_REDIRECTS = 5
_CONNECT_SECONDS = 8
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Not the loop's own few threads: one person's silent name server would hold them all.
_RESOLVERS = ThreadPoolExecutor(128, "resolver")

# httpx logs each URL, and httpcore each response's headers.
logging.getLogger("httpx").setLevel(logging.WARNING)
logging.getLogger("httpcore").setLevel(logging.WARNING)


class NoConnection(Problem):
    """Nothing answered in the protocol that was spoken. A bad certificate is not this."""


class PrivateAddress(Problem):
    pass


class BadAnswer(Problem):
    """Unlike the other problems here, it comes after the request may have been received."""


class TooLarge(BadAnswer):
    def __init__(self) -> None:
        super().__init__(f"The answer is over the limit of {MAX_BYTES // 2**20} MB.")


class Web:
    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self._tls = tls or httpx.create_ssl_context()
        # Two pools, so that a connection made with the permission is never reused without it.
        self._pools = {allowed: _pool(self._tls, allowed) for allowed in (False, True)}

    def client(self, *, allow_private: bool) -> httpx.AsyncClient:
        """Make one for each piece of work, so that nobody's cookies go to anybody else.

        It needs no closing, and has no deadline: that is the caller's. It raises `Problem`.
        """
        return httpx.AsyncClient(
            transport=_Transport(self._pools[allow_private]),
            headers={"User-Agent": "crosspoll", "Accept-Encoding": "gzip"},
            max_redirects=MAX_REDIRECTS,
            trust_env=False,
        )

    @asynccontextmanager
    async def lines(
        self, url: str, headers: Mapping[str, str], *, allow_private: bool
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """The lines of an answer that need never end, as they come."""
        request = httpx.Request("GET", url, headers={"User-Agent": "crosspoll", **headers})
        # A pool of its own, since a pool looks over all its connections for each request.
        async with _pool(self._tls, allow_private) as pool, _exchange(pool, request) as response:
            if response.status != 200:
                raise BadAnswer(f"{request.url.host} answered {response.status}.")
            yield _lines(response)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


async def check_is_public(url: str) -> None:
    """To tell a person early. It protects nothing, since each connection is checked anyway."""
    await _addresses(httpx.URL(url).raw_host.decode(), 0, allow_private=False)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


class _Transport(httpx.AsyncBaseTransport):
    """httpx's own cannot be told which address to dial, and unpacks a body without limit."""

    def __init__(self, pool: httpcore.AsyncConnectionPool) -> None:
        self._pool = pool

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        async with _exchange(self._pool, request) as response:
            headers = httpx.Headers(response.headers)
            body = await _body(response, headers)
        for name in ("Content-Encoding", "Content-Length", "Transfer-Encoding"):
            headers.pop(name, None)
        return httpx.Response(response.status, headers=headers, content=body)


class _Dialer(httpcore.AnyIOBackend):
    """Connects to the very addresses that it checked, so a second DNS answer cannot differ."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private

    async def connect_tcp(
        self, host: str, port: int, *args: Any, **kwargs: Any
    ) -> httpcore.AsyncNetworkStream:
        *others, last = await _addresses(host, port, allow_private=self._allow_private)
        for address in others:
            try:
                return await super().connect_tcp(address, port, _CONNECT_SECONDS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await super().connect_tcp(last, port)


def _pool(tls: ssl.SSLContext, allow_private: bool) -> httpcore.AsyncConnectionPool:
    """The workers bound its connections. With a limit here, all would queue behind hung ones."""
    return httpcore.AsyncConnectionPool(
        tls,
        max_connections=None,
        max_keepalive_connections=100,
        keepalive_expiry=60,
        network_backend=_Dialer(allow_private),
    )


async def _addresses(host: str, port: int, *, allow_private: bool) -> list[str]:
    resolve = partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM)
    try:
        found = await asyncio.get_running_loop().run_in_executor(_RESOLVERS, resolve)
    except (socket.gaierror, UnicodeError, OverflowError):
        raise Problem(f"Cannot find {host} (DNS). Check the address and network.") from None
    # IPv4 first: a broken IPv6 route would use up the deadline.
    addresses = [str(entry[4][0]) for entry in sorted(found, key=lambda entry: entry[0])]
    if not allow_private and not all(map(is_public, addresses)):
        raise PrivateAddress(
            f"{host} is a private or local address, which this account may not use. "
            "Give a public one, or ask the operator to allow it."
        )
    return addresses


@asynccontextmanager
async def _exchange(
    pool: httpcore.AsyncConnectionPool, request: httpx.Request
) -> AsyncIterator[httpcore.Response]:
    url = request.url
    if url.scheme not in {"http", "https"} or not url.host:
        raise Problem("That is no web address. Give a URL that starts https://.")
    target = httpcore.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    try:
        async with pool.stream(
            request.method, target, headers=request.headers.raw, content=await request.aread()
        ) as response:
            yield response
    except (
        httpcore.NetworkError,
        httpcore.ProtocolError,
        httpcore.TimeoutException,
        OSError,
        zlib.error,
    ) as error:
        raise _explain(error, url.host) from None


async def _lines(response: httpcore.Response) -> AsyncIterator[bytes]:
    rest = b""
    async for chunk in response.aiter_stream():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            yield line
        if len(rest) > MAX_LINE_BYTES:
            raise BadAnswer("A line of the answer is too long.")


async def _body(response: httpcore.Response, headers: httpx.Headers) -> bytes:
    if int(headers.get("Content-Length", "0")) > MAX_BYTES:
        raise TooLarge
    body = bytearray()
    async for chunk in response.aiter_stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise TooLarge
    if not body or headers.get("Content-Encoding", "").lower() not in {"gzip", "x-gzip", "deflate"}:
        return bytes(body)
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # Takes a gzip or a zlib header.
    content = await asyncio.to_thread(inflater.decompress, body, MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TooLarge
    if not inflater.eof:
        raise zlib.error("cut short")
    return content


def _causes(error: BaseException | None) -> Iterable[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _explain(error: Exception, host: str) -> Problem:
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in _causes(error)):
        return Problem(
            f"The TLS certificate of {host} is not trusted. "
            "Have it renewed, or name your own authority in SSL_CERT_FILE."
        )
    if not isinstance(error, httpcore.ConnectError | httpcore.ConnectTimeout):
        return BadAnswer(f"The answer from {host} was cut short or garbled. Try again later.")
    if any(isinstance(cause, ssl.SSLError) for cause in _causes(error)):
        return NoConnection(
            f"Cannot speak TLS with {host}. Check the port, and whether it serves https."
        )
    return NoConnection(f"Cannot connect to {host}. Check the address and the network.")
