"""ntfy: the way to a phone and its watch, with buttons that answer."""

import base64
import json
import secrets
from datetime import timedelta
from typing import Annotated, Any, Self

import httpx
from pydantic import AfterValidator, Field, SecretStr, model_validator

from crosspoll_common import clock
from crosspoll_common.config import Config
from crosspoll_events.cards import Delivery
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.options import Address, Options, Token, bearer, host_of, under
from crosspoll_router.channels.refusals import Busy, Refused, checked, fields_of
from crosspoll_router.wording import fitted, is_subtle, own_title

# Apple and Google carry 4,000 bytes, of which ntfy needs some. Past that it cuts the text's end.
MESSAGE_BYTES = 3_400
CLICK_BYTES = 1_000
QUIET, USUAL, URGENT = 2, 3, 4
DAILY_QUOTA_SPENT = 42908
UNTITLED = "crosspoll"  # With no title, the app would show the topic, which is a password.


def _without_password(server: SecretStr) -> SecretStr:
    if set("@?") & set(server.get_secret_value()):  # The buttons would show it to every reader.
        raise ValueError("give the server's address alone, and its password as token=")
    return server


Topic = Annotated[str, Field(pattern=r"^[-_A-Za-z0-9]{1,64}$")]


def _random_topic() -> str:
    return f"crosspoll-{secrets.token_hex(12)}"


class NtfyOptions(Options):
    server: Annotated[Address, AfterValidator(_without_password)] | None = None
    """An ntfy server of your own. The operator's, if left out."""
    topic: Topic = Field(default_factory=_random_topic)
    """Where cards go. Random if left out: on a public server the name is the password."""
    answers_topic: Topic = Field(default_factory=_random_topic)
    """Where the buttons publish, unless the gateway has a public address. Random if left out."""
    token: Token | None = None
    """For a protected server: it may write to `topic` and read `answers_topic`."""
    button_token: Token | None = None
    """For a protected server: it may write to `answers_topic`. It is sent inside each card."""

    @model_validator(mode="after")
    def _has_two_topics(self) -> Self:
        if self.topic == self.answers_topic:
            raise ValueError("topic and answers_topic must differ")
        return self

    def url(self, path: str = "") -> str:
        assert self.server, "pairing fills it in"
        return under(self.server, path)

    def is_the_operators(self, config: Config) -> bool:
        return self.url() == under(SecretStr(config.ntfy_url), "")


def pair(options: NtfyOptions, config: Config) -> Pairing[NtfyOptions]:
    server = options.server or SecretStr(config.ntfy_url)
    options = NtfyOptions.parse(options.as_text() | {"server": server.get_secret_value()})
    return Pairing(
        options,
        label=host_of(server),
        address=None if options.is_the_operators(config) else server,
        link=options.url(options.topic),
        notes=(
            f"In the ntfy app, subscribe to the topic {options.topic} on {options.url()[:-1]}.",
            f"Whoever runs {host_of(server)}, and anyone who can read that topic, can read your "
            "cards, press their buttons, and send you false ones. Keep the link to yourself.",
        ),
    )


async def send(options: NtfyOptions, errand: Errand) -> str:
    # Named by us, a try that only seemed to fail is replaced by the next, and not shown twice.
    stored = await _publish(options, errand, errand.message_id, _priority(errand.delivery))
    return errand.message_id if "sequence_id" in stored else ""  # Before 2.16 none can be changed.


async def update(options: NtfyOptions, errand: Errand) -> None:
    if errand.handle:
        await _publish(options, errand, errand.handle, QUIET)


async def withdraw(options: NtfyOptions, errand: Errand) -> None:
    if errand.handle:
        await _request(options, errand, "DELETE", f"{options.topic}/{errand.handle}")


async def _publish(
    options: NtfyOptions, errand: Errand, sequence_id: str, priority: int
) -> dict[str, Any]:
    def message(delivery: Delivery) -> dict[str, object]:
        return {
            "topic": options.topic,
            "sequence_id": sequence_id,
            "title": _literal(own_title(errand.delivery) or UNTITLED),
            "priority": priority,
            "click": link if _is_clickable(link := _link(errand)) else "",
            "actions": _buttons(options, errand, delivery),
        }

    whole = fitted(errand.delivery, MESSAGE_BYTES)
    delivery = fitted(whole, max(MESSAGE_BYTES - _size(message(whole)), 200), _size)
    body = message(delivery) | {"message": delivery.body or delivery.title}
    stored = fields_of(await _request(options, errand, "POST", "", json=body))
    if stored.get("event") != "message":
        raise Refused("That is not an ntfy server. Check the channel's options.")
    return stored


async def _request(
    options: NtfyOptions, errand: Errand, method: str, path: str, **content: Any
) -> httpx.Response:
    config, client, url, token = errand.config, errand.web, options.url(path), options.token
    if options.is_the_operators(config):
        client, token = errand.service, token or config.ntfy_token or None
        url = under(SecretStr(config.ntfy_internal_url or config.ntfy_url), path)
    response = await client.request(method, url, headers=bearer(token), **content)
    if fields_of(response).get("code") == DAILY_QUOTA_SPENT:
        now = clock.now()
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
        problem = f"{response.url.host} takes no more messages today."
        raise Busy(problem, (midnight - now).total_seconds())
    return checked(response)


def _buttons(options: NtfyOptions, errand: Errand, delivery: Delivery) -> list[dict[str, object]]:
    def request(answer: str) -> dict[str, object]:
        if errand.answer_url:
            return {"url": f"{errand.answer_url}?answer={answer}"}
        return {
            "url": options.url(options.answers_topic),
            "headers": {"Firebase": "no", **bearer(options.button_token)},
            "body": f"{answer} {errand.token}",
        }

    labels = {"accept": delivery.accept_label, "dismiss": "Dismiss", "later": "Later"}
    write = {"action": "view", "label": "Write a note", "url": errand.answer_url}
    buttons: list[dict[str, object]] = [
        {"action": "http", "label": label, "method": "POST", "clear": True, **request(answer)}
        for answer, label in labels.items()
        if answer in delivery.answers
    ]
    return [dict(write), *buttons] if delivery.takes_note and errand.answer_url else buttons


def _link(errand: Errand) -> str:
    """Where a tap leads."""
    delivery, gateway = errand.delivery, errand.config.public_url
    if delivery.case_id and gateway:
        return f"{gateway.rstrip('/')}/#/cases/{delivery.case_id}"
    return errand.answer_url if delivery.takes_note else delivery.url


def _priority(delivery: Delivery) -> int:
    if is_subtle(delivery):
        return QUIET
    return URGENT if delivery.urgency == "immediate" else USUAL


def _literal(title: str) -> str:
    """ntfy decodes a title as it would a mail header, so one that looks encoded is encoded."""
    return f"=?UTF-8?B?{base64.b64encode(title.encode()).decode()}?=" if "=?" in title else title


def _is_clickable(url: str) -> bool:
    return url.startswith(("https://", "http://")) and _size(url) <= CLICK_BYTES


def _size(value: object) -> int:
    """In bytes, as Go writes JSON."""
    text = json.dumps(value, ensure_ascii=False)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&"))


CARRIER = Carrier(
    "A phone and its watch, through the ntfy app, with buttons that answer.",
    NtfyOptions,
    pair,
    send,
    update,
    withdraw,
    default_name="phone",
)
