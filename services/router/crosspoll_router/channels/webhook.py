"""A program of your own, by a POST that is signed as Standard Webhooks describes."""

import base64
import hmac
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated

import httpx
from pydantic import AfterValidator, SecretStr

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.options import Address, Options, host_of
from crosspoll_router.channels.refusals import checked

PREFIX = "whsec_"
TYPES = {"card": "card.delivered", "update": "card.updated", "withdraw": "card.withdrawn"}


def _key(secret: SecretStr) -> bytes:
    return base64.b64decode(secret.get_secret_value().removeprefix(PREFIX), validate=True)


def _strong(secret: SecretStr) -> SecretStr:
    with suppress(ValueError):
        if 24 <= len(_key(secret)) <= 64:
            return secret
    raise ValueError(f"give {PREFIX} and 24 to 64 bytes in base64, or leave it out to be given one")


class WebhookOptions(Options):
    url: Address
    """Where to POST."""
    secret: Annotated[SecretStr, AfterValidator(_strong)] | None = None
    """To sign with. If left out, one is made and shown once."""


def pair(options: WebhookOptions, _: Config) -> Pairing[WebhookOptions]:
    notes: tuple[str, ...] = ()
    if not options.secret:
        secret = PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
        options = options.model_copy(update={"secret": SecretStr(secret)})
        notes = (f"Verify each request with this secret, which is shown this once: {secret}",)
    return Pairing(options, host_of(options.url), address=options.url, notes=notes)


async def send(options: WebhookOptions, errand: Errand) -> None:
    delivery = errand.delivery
    data = delivery.model_dump(mode="json") | {"answerUrl": errand.answer_url}
    response = await post(errand.web, options, errand.message_id, TYPES[delivery.kind], data)
    checked(response, gone=(410,))


async def post(
    web: httpx.AsyncClient,
    options: WebhookOptions,
    message_id: str,
    message_type: str,
    data: Mapping[str, object],
) -> httpx.Response:
    assert options.secret, "pairing fills it in"
    now = clock.now()
    body = json.dumps({"type": message_type, "timestamp": now.isoformat(), "data": data})
    sent_at = int(now.timestamp())
    digest = hmac.digest(_key(options.secret), f"{message_id}.{sent_at}.{body}".encode(), "sha256")
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(sent_at),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
    return await web.post(options.url.get_secret_value(), content=body, headers=headers)


CARRIER = Carrier(
    "A program of your own, by a signed POST. Actions can call it too.",
    WebhookOptions,
    pair,
    send,
    update=send,
    withdraw=send,
)
