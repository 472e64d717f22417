"""What a folder's stack keeps between runs: its ports and passwords."""

import json
import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

from crosspoll_cli.stack import ports
from crosspoll_cli.stack.files import write_private
from crosspoll_common.errors import Problem

ServerName = Literal["nats", "postgres", "redis"]

FILE = "stack.json"
LOGINS = ("nats_svc", "nats_sys", "nats_auth", "postgres", "redis")


@dataclass(frozen=True)
class Addresses:
    """Where the three servers are. The URLs hold credentials, so they stay out of the repr."""

    nats_url: str = field(repr=False)
    postgres_url: str = field(repr=False)
    redis_url: str = field(repr=False)


@dataclass
class Saved:
    ports: dict[ServerName, int] = field(default_factory=dict)
    passwords: dict[str, str] = field(
        default_factory=lambda: {login: secrets.token_hex(24) for login in LOGINS}, repr=False
    )
    configured: dict[ServerName, str] = field(default_factory=dict, repr=False)

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / FILE
        try:
            saved = cls(**json.loads(path.read_bytes()))
            saved.addresses()  # Fails unless every server has a port or a URL.
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Problem(
                f"Cannot read {path}: {error.strerror}. Run as the user who owns that folder."
            ) from error
        except (ValueError, TypeError, KeyError) as error:
            raise Problem(
                f"{path} is damaged. Delete it to get new ports and passwords; no data is lost."
            ) from error
        return saved

    def write(self, folder: Path) -> None:
        try:
            write_private(folder / FILE, json.dumps(asdict(self), indent=2) + "\n")
        except OSError as error:
            raise Problem(
                f"Cannot write to {folder}: {error.strerror}. "
                "Check that it is yours and that its disk has room."
            ) from error

    def claim_ports(self, names: Collection[ServerName]) -> None:
        """Give each server a port: the one that it had, unless another program has taken it."""
        for name in names:
            if name not in self.ports or not ports.is_free(self.ports[name]):
                self.ports[name] = ports.pick(avoid=self.ports.values())

    def addresses(self) -> Addresses:
        return Addresses(
            nats_url=self._url("nats", f"nats://svc:{self.passwords['nats_svc']}"),
            postgres_url=self._url(
                "postgres", f"postgresql://crosspoll:{self.passwords['postgres']}", "/crosspoll"
            ),
            redis_url=self._url("redis", f"redis://:{self.passwords['redis']}", "/0"),
        )

    def _url(self, name: ServerName, login: str, path: str = "") -> str:
        return self.configured.get(name) or f"{login}@{ports.HOST}:{self.ports[name]}{path}"


def saved_addresses(folder: Path) -> Addresses | None:
    """The addresses of the folder's latest stack, running or not; None if it never had one."""
    saved = Saved.read(folder)
    return saved.addresses() if saved else None
