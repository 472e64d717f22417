"""Any service that Apprise knows. It is one-way, and makes its own connections."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from pydantic import SecretStr

from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.chat_text import without_mentions
from crosspoll_router.channels.options import Options
from crosspoll_router.channels.refusals import Refused
from crosspoll_router.wording import fitted, own_title

# Both log URLs, which here are passwords.
logging.getLogger("apprise").disabled = True
logging.getLogger("urllib3").setLevel(logging.CRITICAL)

# A thread cannot be stopped, so those that hang must not be the loop's own. There are far more
# than one person's channels can hold, and each is started only when the others are busy.
_THREADS = ThreadPoolExecutor(128, "apprise")


class AppriseOptions(Options):
    url: SecretStr
    """One Apprise URL, such as tgram://BOT_TOKEN/CHAT_ID or pover://USER@TOKEN."""


def pair(options: AppriseOptions, _: Config) -> Pairing[AppriseOptions]:
    return Pairing(options, label=str(_service(options).service_name))


async def send(options: AppriseOptions, errand: Errand) -> None:
    await asyncio.get_running_loop().run_in_executor(_THREADS, _notify, options, errand)


def _notify(options: AppriseOptions, errand: Errand) -> None:
    service = _service(options)
    link = f"\nAnswer: {errand.answer_url}" if errand.answer_url else ""
    if len(link) > service.body_maxlen // 2:
        link = ""
    title = without_mentions(own_title(errand.delivery))
    # A service with no titles puts it in the body.
    room = service.body_maxlen - len(link) - (0 if service.title_maxlen else len(title) + 2)
    body = fitted(errand.delivery, room, lambda text: len(without_mentions(text))).body
    text = without_mentions(body) + link
    if not Apprise(service).notify(text, title, body_format=NotifyFormat.TEXT):
        raise Problem(f"{service.service_name} did not take it. Try its URL with `apprise -vv`.")


def _service(options: AppriseOptions) -> NotifyBase:
    asset = AppriseAsset(app_id="crosspoll", app_desc="crosspoll", async_mode=False)
    service = Apprise.instantiate(options.url.get_secret_value(), asset)
    if service is None or not service.enabled:
        raise Refused("Apprise cannot use that URL here. Try it with `apprise -vv`.")
    return service


CARRIER = Carrier(
    "Telegram, Slack, Signal, Pushover, email and whatever else Apprise knows. One-way.",
    AppriseOptions,
    pair,
    send,
    uses_host=True,
)
