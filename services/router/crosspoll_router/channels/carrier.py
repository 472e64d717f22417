"""What a carrier is, and what it is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import httpx
from pydantic import SecretStr

from crosspoll_common import plugins
from crosspoll_common.answer_tokens import answer_url
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_events.cards import Delivery
from crosspoll_router.channels.options import Options
from crosspoll_router.channels.refusals import Refused

CARRIER_ENTRY_POINTS = "crosspoll.channels"

O = TypeVar("O", bound=Options)  # noqa: E741


@dataclass(frozen=True)
class Pairing(Generic[O]):
    options: O
    """With whatever the carrier adds, such as a random topic."""
    label: str
    """It is logged as it is, so it holds no secret."""
    address: SecretStr | None = None
    """One that the person gave. It is refused now if it is private and they may not use it."""
    link: str = ""
    """What a phone subscribes with."""
    notes: tuple[str, ...] = ()
    """Shown once, and not kept."""


@dataclass(frozen=True)
class Errand:
    """All that one push may use. Both clients raise `Problem` if the network fails."""

    delivery: Delivery
    message_id: str
    """The same at each try of this push, for a service that can drop repeats."""
    handle: str
    """For an update or a withdrawal, what `send` returned for the card."""
    token: str
    """It answers this card, once."""
    config: Config
    web: httpx.AsyncClient
    """For an address that the person gave. It refuses private ones unless they may use them."""
    service: httpx.AsyncClient
    """For an address from `config`, or one that is fixed in the carrier."""

    @property
    def answer_url(self) -> str:
        """A page with the card's buttons. Empty unless the gateway has a public address."""
        return answer_url(self.config, self.token) if self.delivery.answers else ""


@dataclass(frozen=True)
class Carrier(Generic[O]):
    summary: str
    options: type[O]
    pair: Callable[[O, Config], Pairing[O]]
    """Runs once, in a thread, and sends nothing."""
    send: Callable[[O, Errand], Awaitable[str | None]]
    """One try. Returns the service's name for the message, or raises a `Problem` with no secret."""
    update: Callable[[O, Errand], Awaitable[object]] | None = None
    withdraw: Callable[[O, Errand], Awaitable[object]] | None = None
    default_name: str = ""
    """Of its channel, if that is not the name of its entry point."""
    unattended: bool = False
    """The person does not hear of a card when the service takes it."""
    uses_host: bool = False
    """It does not keep to `Errand.web`, so it is only for those who may use private addresses."""

    def check_allowed(self, *, may_use_host: bool) -> None:
        if self.uses_host and not may_use_host:
            raise Refused(
                "That kind of channel can reach this server's own network and files, which this "
                "account may not. Choose another, or ask the operator to allow it."
            )


def carrier_names() -> list[str]:
    return plugins.installed(CARRIER_ENTRY_POINTS)


@cache
def load_carrier(kind: str) -> Carrier[Any]:
    try:
        carrier: Carrier[Any] = plugins.load(CARRIER_ENTRY_POINTS, kind, "kind of channel")
    except Problem as problem:
        raise Refused(str(problem)) from problem
    return carrier
