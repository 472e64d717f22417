"""Requests to a gateway, and its refusals."""

import json
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self
from urllib.parse import quote

import httpx


class ClientError(Exception):
    """The gateway refused. The message is its own, and says what to do."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(ClientError):
    """The gateway, or a server behind it, is down. Trying again later may work."""


class Transport:
    def __init__(self, url: str, token: str, *, timeout: float = 90) -> None:
        self.url = url.rstrip("/")
        try:
            address = httpx.URL(url)
            self._http = httpx.Client(
                base_url=f"{self.url}/v1",
                headers={"Authorization": f"Bearer {token.strip()}"},
                timeout=httpx.Timeout(timeout, connect=5),
                # Loading the authorities is slow, and plain HTTP can do with trusting none.
                verify=address.scheme != "http" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                # A proxy is for the outside world: it must not be handed a local stack's token.
                trust_env=not re.fullmatch(r"127[.\d]+|localhost|::1", address.host),
            )
        except (httpx.InvalidURL, ValueError):
            raise ClientError("The gateway's URL or the token is malformed.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """Any route under /v1, with httpx's arguments. Returns its JSON, if it has any."""
        with self._open(method, path, **request) as response:
            return json.loads(response.read() or b"null")

    def stream(self, method: str, path: str, **request: Any) -> Iterator[dict[str, Any]]:
        """Any route that answers in JSON lines."""
        with self._open(method, path, **request) as response:
            yield from json_lines(response)

    @contextmanager
    def _open(
        self, method: str, path: str, params: Mapping[str, Any] | None = None, **request: Any
    ) -> Iterator[httpx.Response]:
        given = {name: value for name, value in (params or {}).items() if value is not None}
        try:
            with self._http.stream(method, path, params=given, **request) as response:
                if not response.is_success:
                    raise _refusal(response)
                kind = response.headers.get("content-type", "")
                if response.status_code != 204 and not re.search("json|zip", kind):
                    raise ClientError(
                        f"{self.url} does not answer in JSON. Is it a crosspoll gateway?"
                    )
                yield response
        except httpx.TransportError as error:
            raise Unreachable(
                f"No answer from {self.url}: {error or type(error).__name__}"
            ) from None


def json_lines(response: httpx.Response) -> Iterator[dict[str, Any]]:
    # Not `iter_lines`, which also breaks at the line separators that JSON strings may hold.
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for item in map(json.loads, filter(None, lines)):  # Blank lines keep the connection open.
            if item.keys() == {"status", "detail"}:  # It failed after the headers had gone.
                raise _error(item["detail"], item["status"])
            yield item


def _refusal(response: httpx.Response) -> ClientError:
    message = f"{response.url.host} answered {response.status_code}. Is it a crosspoll gateway?"
    with suppress(ValueError, KeyError, TypeError):
        message = str(json.loads(response.read())["detail"])
    return _error(message, response.status_code)


def _error(message: str, status: int) -> ClientError:
    return (Unreachable if status in (429, 502, 503, 504) else ClientError)(message, status)


def segment(name: str) -> str:
    if not name.strip("."):  # It would address the collection, or its parent.
        raise ClientError(f"{name!r} names nothing. Give an id or a name.", 404)
    return quote(name, safe="", errors="replace")
