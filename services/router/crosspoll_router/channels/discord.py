"""Discord, by a channel's webhook. It has no buttons, so a card links to its page."""

import re
from typing import Any

import httpx

from crosspoll_common.config import Config
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.chat_text import escaped
from crosspoll_router.channels.options import Address, Options, host_of
from crosspoll_router.channels.refusals import Busy, Refused, checked, fields_of
from crosspoll_router.wording import fitted, is_subtle, own_title

CONTENT_CHARACTERS = 2_000
NO_PREVIEWS, NO_PUSH = 4, 4_096
UNKNOWN_MESSAGE = 10008


class DiscordOptions(Options):
    url: Address
    """From the channel's settings: Integrations, Webhooks, Copy Webhook URL."""


def pair(options: DiscordOptions, config: Config) -> Pairing[DiscordOptions]:
    if not re.search(r"/webhooks/\d+/[\w-]+$", httpx.URL(options.url.get_secret_value()).path):
        raise Refused("That is not a Discord webhook's URL, which ends /api/webhooks/ID/TOKEN.")
    note = (
        "Everyone in that Discord channel can read your cards, and answer them by their links."
        if config.public_url
        else "Everyone in that Discord channel can read your cards. Answer them in the web app."
    )
    return Pairing(options, host_of(options.url), address=options.url, notes=(note,))


async def send(options: DiscordOptions, errand: Errand) -> str:
    # Without `wait`, it reports success for a message that it then drops.
    url = httpx.URL(options.url.get_secret_value()).copy_set_param("wait", "true")
    flags = NO_PREVIEWS | (NO_PUSH if is_subtle(errand.delivery) else 0)
    response = _checked(await errand.web.post(url, json=_message(errand, flags)))
    if not re.fullmatch(r"\d{1,20}", message_id := str(fields_of(response).get("id"))):
        raise Refused(f"{url.host} did not answer as Discord does. Check the webhook's URL.")
    return message_id


async def update(options: DiscordOptions, errand: Errand) -> None:
    await _change(options, errand, "PATCH", json=_message(errand))


async def withdraw(options: DiscordOptions, errand: Errand) -> None:
    await _change(options, errand, "DELETE")


async def _change(options: DiscordOptions, errand: Errand, method: str, **content: Any) -> None:
    hook = httpx.URL(options.url.get_secret_value())
    url = hook.copy_with(path=f"{hook.path}/messages/{errand.handle}")
    response = await errand.web.request(method, url, **content)
    if fields_of(response).get("code") != UNKNOWN_MESSAGE:  # Someone deleted it; the hook lives.
        _checked(response)


def _checked(response: httpx.Response) -> httpx.Response:
    match response.status_code, fields_of(response):
        case 429, {"retry_after": int(seconds) | float(seconds)}:
            raise Busy(f"{response.url.host} answered 429: it is taking no more for now.", seconds)
    return checked(response, gone=(401, 404))


def _message(errand: Errand, flags: int = NO_PREVIEWS) -> dict[str, object]:
    title = own_title(errand.delivery)
    heading = f"**{escaped(title)}**\n" if title else ""
    link = f"\n[Answer](<{errand.answer_url}>)" if errand.answer_url else ""
    room = CONTENT_CHARACTERS - _length(heading + link)
    body = fitted(errand.delivery, room, lambda text: _length(escaped(text))).body
    return {
        "content": heading + escaped(body) + link,
        "allowed_mentions": {"parse": []},
        "flags": flags,
    }


def _length(text: str) -> int:
    """An emoji may count as two."""
    return len(text.encode("utf-16-le")) // 2


CARRIER = Carrier(
    "A Discord channel, through its webhook.", DiscordOptions, pair, send, update, withdraw
)
