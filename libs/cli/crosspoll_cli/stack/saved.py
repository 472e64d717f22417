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
from crosspoll_gateway.devices.issuer import new_seed

ServerName = Literal["nats", "postgres", "redis"]
PortName = ServerName | Literal["websocket"]

FILE = "stack.json"
LOGINS = ("nats_svc", "nats_sys", "nats_auth", "postgres", "redis")


@dataclass(frozen=True)
class Addresses:
    """Where the three servers are. The URLs hold credentials, so they stay out of the repr."""

    nats_url: str = field(repr=False)
    postgres_url: str = field(repr=False)
    redis_url: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class DeviceAccess:
    """What a gateway needs to let devices in to the stack's own NATS."""

    auth_url: str
    sys_url: str
    issuer_seed: str
    nats_url: str
    websocket_url: str


@dataclass
class Saved:
    ports: dict[PortName, int] = field(default_factory=dict)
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

    def provide_for(self, names: Collection[ServerName]) -> None:
        """Give each server what it lacks, and a new port if another program has taken its own."""
        wanted: list[PortName] = [*names]
        if "nats" in names:
            wanted.append("websocket")
            self.passwords.setdefault("nats_issuer", new_seed())
        for name in wanted:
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

    def device_access(self) -> DeviceAccess | None:
        if "nats" in self.configured or "websocket" not in self.ports:
            return None
        return DeviceAccess(
            auth_url=self._url("nats", f"nats://auth:{self.passwords['nats_auth']}"),
            sys_url=self._url("nats", f"nats://sys:{self.passwords['nats_sys']}"),
            issuer_seed=self.passwords["nats_issuer"],
            nats_url=f"nats://{ports.HOST}:{self.ports['nats']}",
            websocket_url=f"ws://{ports.HOST}:{self.ports['websocket']}",
        )

    def _url(self, name: ServerName, login: str, path: str = "") -> str:
        return self.configured.get(name) or f"{login}@{ports.HOST}:{self.ports[name]}{path}"


def saved_addresses(folder: Path) -> Addresses | None:
    """The addresses of the folder's latest stack, running or not; None if it never had one."""
    saved = Saved.read(folder)
    return saved.addresses() if saved else None


def saved_device_access(folder: Path) -> DeviceAccess | None:
    """None unless the folder's latest stack ran a NATS of its own."""
    saved = Saved.read(folder)
    return saved.device_access() if saved else None
