"""What a connector is, and what it is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import entry_points
from typing import Any, Generic, Protocol, TypeVar

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from crosspoll_collector.readers.reading import Reading, View
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_events.observations import GeoPoint
from crosspoll_events.sources import Cadence

CONNECTOR_ENTRY_POINTS = "crosspoll.sources"


class Options(BaseModel):
    """What a person gives to add a source. All of it is encrypted before it is logged.

    A field's docstring is its help. A `SecretStr` is asked for without an echo.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, use_attribute_docstrings=True
    )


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

    def parse(self, given: Mapping[str, Any]) -> O:
        try:
            return self.options.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name, known = ".".join(map(str, first["loc"])), ", ".join(self.options.model_fields)
            if first["type"] == "extra_forbidden":
                raise Problem(f"There is no option {name!r}. The options are {known}.") from None
            if first["type"] == "missing":
                raise Problem(f"The option {name} is needed. Add {name}=VALUE.") from None
            why = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise Problem(f"{name}: {why}." if name else f"{why}.") from None


def connector_names() -> list[str]:
    return sorted(entry_points(group=CONNECTOR_ENTRY_POINTS).names)


def load_connector(name: str) -> Connector[Any]:
    """A plugin that is broken costs only its own sources."""
    for entry in entry_points(group=CONNECTOR_ENTRY_POINTS, name=name):
        try:
            connector: Connector[Any] = entry.load()
        except Exception as error:
            raise Problem(
                f"The connector {name} cannot be loaded ({type(error).__name__}). "
                "Repair or reinstall the package that provides it."
            ) from error
        return connector
    raise Problem(f"There is no connector {name!r}. They are {', '.join(connector_names())}.")
