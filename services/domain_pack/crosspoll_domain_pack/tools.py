"""What the service lends to a pack that asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from crosspoll_common.config import Config
from crosspoll_common.local_models import LocalModels
from crosspoll_domain_pack.markets import Markets
from crosspoll_domain_pack.pack import DomainPack
from crosspoll_outside import Page


class News(Protocol):
    async def __call__(self, query: str, *, user: str, as_of: datetime | None) -> Sequence[Page]:
        """From NewsAPI. Whether the person allows it is for the caller to check."""


@dataclass(frozen=True)
class Tools:
    config: Config
    models: LocalModels
    markets: Markets
    news: News


class EquippedPack(DomainPack):
    """It shares the service's connections, and so its event loop, which it must never block."""

    def __init__(self, tools: Tools) -> None:
        self.tools = tools
