"""The HTTP under both SDKs."""

from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from typing import Annotated, Protocol, TypeVar

import httpx2
from pydantic import BaseModel, Field, ValidationError, WrapValidator
from pydantic_core.core_schema import ValidatorFunctionWrapHandler

from crosspoll_common.failures import describe
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure, from_status, garbled

MAX_BYTES = 8_000_000
# The attempt's own deadline covers the rest. This one tells a call that never left from a slow one.
TIMEOUT = httpx2.Timeout(None, connect=5)

_SENT = ("accept", "anthropic-version", "content-", "host", "user-agent", "x-stainless-")
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)

Body = TypeVar("Body", bound=BaseModel)
Tokens = Annotated[int, Field(ge=0, le=100_000_000)]


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


OrNone = WrapValidator(_or_none)


class Streamed(Protocol):
    def iter_bytes(self) -> AsyncIterator[bytes]: ...


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    async def only_our_headers(request: httpx2.Request) -> None:
        # The SDKs add headers from variables of their own, whichever address they are given.
        for name in [name for name in request.headers if not name.startswith(_SENT)]:
            del request.headers[name]
        if endpoint.key:
            request.headers["Authorization"] = f"Bearer {endpoint.key}"

    return httpx2.AsyncClient(
        # A client that is given its transport looks for no proxy.
        transport=httpx2.AsyncHTTPTransport() if endpoint.direct else None,
        follow_redirects=False,
        event_hooks={"request": [only_our_headers]},
    )


async def receive(call: AbstractAsyncContextManager[Streamed], shape: type[Body]) -> Body:
    """The SDKs neither bound a reply nor validate it, so it is read here."""
    content = bytearray()
    with failures():
        async with call as response:
            async for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    break
    if len(content) > MAX_BYTES:
        raise Failure("unparsable", "The reply is too long to be read.", maybe_billed=True)
    try:
        return shape.model_validate_json(content)
    except ValidationError:
        raise garbled() from None


@contextmanager
def failures() -> Iterator[None]:
    """Turns whatever an SDK raises into a `Failure`."""
    try:
        yield
    except Exception as error:
        raise _failure(error) from None


def _failure(error: Exception) -> Failure:
    if isinstance(response := getattr(error, "response", None), httpx2.Response):
        return from_status(response.status_code, str(getattr(error, "body", "")))
    if isinstance(error.__cause__, _NEVER_LEFT):
        return Failure("unavailable", "The server cannot be reached. Is it up, at that address?")
    return Failure("unavailable", f"The call broke off: {describe(error)}.", maybe_billed=True)
