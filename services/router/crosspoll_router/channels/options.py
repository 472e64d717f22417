"""What a person gives to pair a channel."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Self

import httpx
from pydantic import AfterValidator, BaseModel, ConfigDict, SecretStr, ValidationError

from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_router.channels.refusals import Refused


class Options(BaseModel):
    """All of it is encrypted before it is logged.

    A field's docstring is its help. A `SecretStr` is asked for without an echo.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, use_attribute_docstrings=True
    )

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name, known = ".".join(map(str, first["loc"])), ", ".join(cls.model_fields)
            if first["type"] == "extra_forbidden":
                raise Refused(f"There is no option {name!r}. The options are {known}.") from None
            if first["type"] == "missing":
                raise Refused(f"The option {name} is needed. Add {name}=VALUE.") from None
            why = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise Refused(f"{name}: {why}." if name else f"{why}.") from None

    @classmethod
    def unseal(cls, sealed: str, user: str, secrets: Secrets) -> Self:
        try:
            text = secrets.open(sealed, user)
        except Problem:
            raise Refused(
                "It was encrypted under another key. Restore that key, or add the channel again."
            ) from None
        return cls.parse(json.loads(text))

    def as_text(self) -> dict[str, str]:
        """As they would be typed, secrets and all."""
        return {name: _revealed(value) for name, value in self if value is not None}


def _web_address(url: SecretStr) -> SecretStr:
    text = url.get_secret_value()
    with suppress(httpx.InvalidURL, ValueError):
        parts = httpx.URL(text)
        is_whole = parts.host and (parts.port or 0) < 2**16 and not re.search(r"[\s#]", text)
        if parts.scheme in ("http", "https") and is_whole:
            return url
    raise ValueError("give a URL that starts https://")


def _header_value(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", token.get_secret_value()):
        raise ValueError("a token has no spaces or accents; copy it again")
    return token


Address = Annotated[SecretStr, AfterValidator(_web_address)]
Token = Annotated[SecretStr, AfterValidator(_header_value)]


def host_of(address: SecretStr) -> str:
    """The only part of an address that may be shown or logged."""
    return httpx.URL(address.get_secret_value()).host


def under(address: SecretStr, path: str) -> str:
    return f"{address.get_secret_value().rstrip('/')}/{path}"


def bearer(token: SecretStr | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token.get_secret_value()}"} if token else {}


def _revealed(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
