"""What a person gives to pair a channel."""

import json
import re
from contextlib import suppress
from typing import Annotated, Self

import httpx
from pydantic import AfterValidator, SecretStr

from crosspoll_common import plugins
from crosspoll_common.errors import Problem
from crosspoll_common.secrets import Secrets
from crosspoll_router.channels.refusals import Refused


class Options(plugins.Options):
    @classmethod
    def unseal(cls, sealed: str, user: str, secrets: Secrets) -> Self:
        try:
            text = secrets.open(sealed, user)
        except Problem:
            raise Refused(
                "It was encrypted under another key. Restore that key, or add the channel again."
            ) from None
        return cls.parse(json.loads(text))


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
