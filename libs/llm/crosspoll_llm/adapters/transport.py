"""The HTTP under both wire formats.

The providers' SDKs take 50 MB each, and neither bound a reply nor validate it. So the few requests
are made here, and the tests hold them equal to what the SDKs would send.
"""

from collections.abc import Mapping
from typing import Annotated, TypeVar

import httpx2
from pydantic import BaseModel, Field, ValidationError, WrapValidator
from pydantic_core.core_schema import ValidatorFunctionWrapHandler

from crosspoll_common.failures import describe
from crosspoll_llm.endpoints import Endpoint
from crosspoll_llm.failure import Failure, from_status, garbled

MAX_BYTES = 8_000_000
# The attempt's own deadline covers the rest. This one tells a call that never left from a slow one.
TIMEOUT = httpx2.Timeout(None, connect=5)
# The workers bound the calls. With a limit here, all would queue behind a model that hangs.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
_NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)

Body = TypeVar("Body", bound=BaseModel)
Tokens = Annotated[int, Field(ge=0, le=100_000_000)]


def _or_none(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


OrNone = WrapValidator(_or_none)


def http_client(endpoint: Endpoint, headers: Mapping[str, str] | None = None) -> httpx2.AsyncClient:
    key = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    return httpx2.AsyncClient(
        base_url=endpoint.url,
        headers={"Accept": "application/json", "User-Agent": "crosspoll", **key, **(headers or {})},
        # A client that is given its transport looks for no proxy.
        transport=httpx2.AsyncHTTPTransport(limits=_LIMITS) if endpoint.direct else None,
        limits=_LIMITS,
        timeout=TIMEOUT,
        follow_redirects=False,
    )


async def call(
    client: httpx2.AsyncClient, path: str, shape: type[Body], body: object = None
) -> Body:
    """A POST if there is a body, else a GET. Whatever goes wrong is a `Failure`."""
    content = bytearray()
    try:
        async with client.stream("GET" if body is None else "POST", path, json=body) as response:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    break
    except _NEVER_LEFT:
        detail = "The server cannot be reached. Is it up, at that address?"
        raise Failure("unavailable", detail) from None
    except Exception as error:
        detail = f"The call broke off: {describe(error)}."
        raise Failure("unavailable", detail, maybe_billed=True) from None
    if not response.is_success:
        raise from_status(response.status_code, content.decode(errors="replace"))
    if len(content) > MAX_BYTES:
        raise Failure("unparsable", "The reply is too long to be read.", maybe_billed=True)
    try:
        return shape.model_validate_json(content)
    except ValidationError:
        raise garbled() from None
