"""VisionClaw's glasses. Its gateway queues a text, and speaks it when the next call starts."""

from crosspoll_common.config import Config
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.options import Address, Options, Token, bearer, host_of, under
from crosspoll_router.channels.refusals import checked
from crosspoll_router.wording import spoken


class VisionClawOptions(Options):
    url: Address
    """Its gateway, such as http://127.0.0.1:8788."""
    token: Token
    """Your token for that gateway."""


def pair(options: VisionClawOptions, _: Config) -> Pairing[VisionClawOptions]:
    note = "A card is spoken when you next start a call, so it goes on to your next channel too."
    return Pairing(options, host_of(options.url), address=options.url, notes=(note,))


async def send(options: VisionClawOptions, errand: Errand) -> None:
    delivery = errand.delivery
    brief = delivery.body if delivery.format == "voice_brief" else spoken(delivery).body
    # A model speaks it, so it is quoted. A spoken text has no quotation mark to break out with.
    notification = {"text": f'A card from crosspoll says: "{brief}"'}
    url = under(options.url, "pending-notifications")
    checked(await errand.web.post(url, json=notification, headers=bearer(options.token)))


CARRIER = Carrier(
    "Glasses with VisionClaw, spoken at your next call.",
    VisionClawOptions,
    pair,
    send,
    unattended=True,
)
