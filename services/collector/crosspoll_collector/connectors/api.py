"""What the connectors to web services share: their options, and a wary way with answers."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

import httpx
from pydantic import AfterValidator, BaseModel, SecretStr, ValidationError, model_validator

from crosspoll_collector.readers.text import NAME_LENGTH, one_line, quoted
from crosspoll_common.errors import Problem

T = TypeVar("T")


def _token(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()) or " " in text:
        raise ValueError("this is not a token. Copy it again, with nothing around it")
    return SecretStr(text)


def _server(text: str) -> str:
    url = web_address(text if "://" in text else f"https://{text}")
    if url is None:
        raise ValueError("this is no web address. Give a URL that starts https://")
    if url.userinfo:
        raise ValueError("leave the user and password out of the address")
    return str(url)


Token = Annotated[SecretStr, AfterValidator(_token)]
Server = Annotated[str, AfterValidator(lambda text: text and _server(text))]


class Wire(BaseModel):
    """A piece of a service's JSON. Unknown fields are ignored, and a null counts as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


W = TypeVar("W", bound=Wire)


async def send(
    client: httpx.AsyncClient, method: str, url: httpx.URL | str, **request: Any
) -> httpx.Response:
    """One request. A redirect is not followed, since credentials would go with it."""
    try:
        return await client.request(method, url, **request)
    except (httpx.RemoteProtocolError, httpx.InvalidURL):  # httpx reads the Location regardless.
        host = httpx.URL(url).host
        raise Problem(f"{host} redirects to no web address. Check the address.") from None


def parsed(shape: type[W], response: httpx.Response) -> W:
    if not response.is_success:
        raise failed(response)
    try:
        return shape.model_validate(response.json())
    except (ValueError, RecursionError):
        raise Problem(
            f"The answer from {response.url.host} is not what its API should send, perhaps "
            "a proxy's page. Check the address and the network."
        ) from None


def complaint(shape: type[W], response: httpx.Response) -> W:
    """What a refusal says, or the shape's defaults if it says nothing that can be read."""
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        return shape()


def failed(response: httpx.Response) -> Problem:
    """For a status that the connector has no better words for."""
    if response.status_code == 429:
        reason = "says it is asked too often. Try again later"
    elif response.is_server_error:
        reason = "is out of order. Try again later"
    else:
        reason = "did not accept the request. Check the address and the account's access"
    return Problem(f"{response.url.host} {reason} (HTTP {response.status_code}).")


def convert_each(
    items: Iterable[Any], convert: Callable[[Any], T | None], *, titled_by: str
) -> tuple[list[T], set[str]]:
    """What `convert` makes of the items, and a warning for each one that is malformed."""
    values, warnings = [], set()
    for item in items:
        try:
            if (value := convert(item)) is not None:
                values.append(value)
        except (ValueError, OverflowError):
            title = item.get(titled_by) if isinstance(item, dict) else None
            label = f"the entry {quoted(str(title))}" if title else "an entry without a title"
            warnings.add(f"Skipped {label}: a part of it is missing or malformed.")
    return values, warnings


def web_address(text: str, base: httpx.URL | None = None) -> httpx.URL | None:
    try:
        url = base.join(text) if base else httpx.URL(text)
        sound = url.host and "%" not in url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        return None
    return url if sound and url.scheme in {"http", "https"} else None


def same_origin(one: httpx.URL, other: httpx.URL) -> bool:
    return (one.scheme, one.host, one.port) == (other.scheme, other.host, other.port)


def listed(names: str) -> list[str]:
    """The items of an option such as `calendar=Work,Home`, in a fixed order."""
    return sorted({name.strip() for name in names.split(",")} - {""})


def short_name(text: str) -> str:
    return one_line(text, NAME_LENGTH)


def timestamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def zone_named(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (KeyError, ValueError, OSError):
        return None
