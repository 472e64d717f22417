"""What the supervisor needs to know about a server."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from crosspoll_cli.stack.command import Command


@dataclass(frozen=True)
class Site:
    """Where a server runs. Each of its processes shows `tag` in its command line."""

    folder: Path
    port: int
    tag: str


class Server(Protocol):
    @property
    def site(self) -> Site: ...

    def prepare(self) -> Command:
        """Put the folder in order, however the last run ended, and say how to start."""

    def is_ready(self) -> bool:
        """Whether this very server accepts connections, and not a stranger on its port."""
