"""What a connector is, and what it is given."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, Protocol, TypeVar

import httpx

from crosspoll_collector.readers.reading import Reading, View
from crosspoll_common import plugins
from crosspoll_common.config import Config
from crosspoll_common.plugins import Options
from crosspoll_events.observations import GeoPoint
from crosspoll_events.sources import Cadence

CONNECTOR_ENTRY_POINTS = "crosspoll.sources"


O = TypeVar("O", bound=Options)  # noqa: E741


@dataclass(frozen=True)
class Errand:
    """All that one read may use. Both clients raise `Problem` if the network fails."""

    now: datetime
    view: View
    config: Config
    web: httpx.AsyncClient
    """For an address that the person gave. It refuses private ones unless they may use them."""
    service: httpx.AsyncClient
    """For an address from `config`, or one that is fixed in the connector."""
    may_use_host: bool = False
    """This person may have the server read its own files and run its own programs."""
    near: GeoPoint | None = None
    """Where the person last was, rounded to about ten kilometres."""


class Prompts(Protocol):
    """The person at the terminal, while a source is being added."""

    def say(self, text: str) -> None: ...

    def open(self, url: str) -> None:
        """Show the link, and open it in a browser if there is one."""


@dataclass(frozen=True)
class Connector(Generic[O]):
    summary: str
    options: type[O]
    read: Callable[[O, Errand], Awaitable[Reading]]
    """Raises `Problem`, with a remedy and without a secret. It has 60 seconds."""
    identity: Callable[[O], str] = lambda _: ""
    """Adding a source with the same one replaces the earlier, as when a token is renewed."""
    cadence: Cadence = "calendar"
    sign_in: Callable[[O, Config, Prompts], O] | None = None
    """Runs once in the person's own terminal, to complete the options."""


def connector_names() -> list[str]:
    return plugins.installed(CONNECTOR_ENTRY_POINTS)


@cache
def load_connector(name: str) -> Connector[Any]:
    connector: Connector[Any] = plugins.load(CONNECTOR_ENTRY_POINTS, name, "connector")
    return connector
