"""OpenClaw, by its `message` tool, which sends the words as they are.

Its hooks are not used: they would hand a card's text to the agent, as something to act on.
"""

from pydantic import Field, SecretStr

from crosspoll_common.config import Config
from crosspoll_events.observations import OWN_MARK
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.chat_text import defused, escaped
from crosspoll_router.channels.options import Address, Options, Token, bearer, host_of, under
from crosspoll_router.channels.refusals import Refused, checked, fields_of
from crosspoll_router.wording import fitted, one_line, own_title

# Chats split a longer message, and the later parts would lack the mark.
BODY_CHARACTERS = 1_300


class OpenClawOptions(Options):
    token: Token
    """The gateway's token, not the hooks'. It is full access to OpenClaw."""
    channel: str = Field(pattern=r"^[\w-]{1,40}$")
    """The chat service to send through, such as telegram or discord."""
    target: str = Field(min_length=1, max_length=200)
    """Whom to send to there, as `openclaw message send --target` takes it."""
    url: Address = SecretStr("http://127.0.0.1:18789")
    """Its gateway. http://127.0.0.1:18789 if left out."""


def pair(options: OpenClawOptions, _: Config) -> Pairing[OpenClawOptions]:
    return Pairing(options, f"{options.channel} via {host_of(options.url)}", address=options.url)


async def send(options: OpenClawOptions, errand: Errand) -> None:
    call = {
        "tool": "message",
        "action": "send",
        "args": {"channel": options.channel, "target": options.target, "message": _text(errand)},
        "idempotencyKey": errand.message_id,
    }
    url = under(options.url, "tools/invoke")
    response = await errand.web.post(url, json=call, headers=bearer(options.token))
    if response.status_code == 404:
        raise Refused("OpenClaw does not offer its `message` tool. Allow it in its tool policy.")
    if fields_of(checked(response)).get("ok") is not True:
        raise Refused("OpenClaw did not send it. Check the options channel and target.")


def _text(errand: Errand) -> str:
    """One line, so that no part of it stands apart from the mark."""
    delivery = fitted(errand.delivery, BODY_CHARACTERS, lambda text: len(_inert(text)))
    words = _inert(": ".join(filter(None, (own_title(errand.delivery), delivery.body))))
    return f"{OWN_MARK} {words}" + (f" Answer: <{errand.answer_url}>" if errand.answer_url else "")


def _inert(text: str) -> str:
    """The tool attaches the file named after `MEDIA:`, and reads a typed `\\n` as a line break."""
    return defused(defused(escaped(one_line(text)), "MEDIA:"), "\\n")


CARRIER = Carrier("A chat that OpenClaw is in, word for word.", OpenClawOptions, pair, send)
