"""NATS, with JetStream and the accounts that keep devices away from the streams."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crosspoll_cli.stack import ports
from crosspoll_cli.stack.command import Command
from crosspoll_cli.stack.files import write_private
from crosspoll_cli.stack.server import Site

PULL = "$JS.API.CONSUMER.MSG.NEXT.DELIVERY.*"
ACK = "$JS.ACK.DELIVERY.>"


@dataclass(frozen=True, repr=False)
class NatsPasswords:
    svc: str
    sys: str
    auth: str


@dataclass(frozen=True)
class Cluster:
    """One node's place in a cluster on this machine: its own route port, and every node's."""

    port: int
    routes: Sequence[int]
    name: str = "crosspoll"


@dataclass(frozen=True)
class Devices:
    """Where devices come in, and the public key of the gateway that vouches for them."""

    websocket_port: int
    issuer: str


def nats_config(
    *,
    port: int,
    store: Path,
    passwords: NatsPasswords,
    server_name: str = "crosspoll",
    cluster: Cluster | None = None,
    devices: Devices | None = None,
) -> str:
    """The text of a configuration file. NATS reads JSON, which takes care of the quoting."""
    config: dict[str, object] = {
        "server_name": server_name,
        "listen": f"{ports.HOST}:{port}",
        "max_payload": 8 * 1024 * 1024,
        # By default a publish is acknowledged up to two minutes before it is on the disk.
        "jetstream": {"store_dir": str(store), "sync_interval": "always"},
        "accounts": _accounts(passwords),
        "system_account": "SYS",
    }
    if devices:
        config["websocket"] = {"listen": f"{ports.HOST}:{devices.websocket_port}", "no_tls": True}
        callout = {
            "issuer": devices.issuer,
            "account": "AUTH",
            "auth_users": ["auth", "svc", "sys"],
        }
        # Any longer, and the server's first ping makes nats-py believe that it was let in.
        config["authorization"] = {"timeout": 2, "auth_callout": callout}
    if cluster:
        config["cluster"] = {
            "name": cluster.name,
            "listen": f"{ports.HOST}:{cluster.port}",
            "authorization": {"user": "route", "password": passwords.sys},
            "routes": [f"nats://route:{passwords.sys}@{ports.HOST}:{p}" for p in cluster.routes],
        }
    return json.dumps(config, indent=2, ensure_ascii=False) + "\n"


def _accounts(passwords: NatsPasswords) -> dict[str, object]:
    # Permissions do not cover reply subjects, so a device in APP could have the server write to
    # any subject there. Devices live in DEV, and only pulls and acknowledgements cross over.
    return {
        "AUTH": {"users": [_login("auth", passwords.auth)]},
        "SYS": {"users": [_login("sys", passwords.sys)]},
        "APP": {
            "jetstream": "enabled",
            "users": [_login("svc", passwords.svc)],
            "exports": [
                {"service": PULL, "response_type": "stream", "accounts": ["DEV"]},
                {"service": ACK, "accounts": ["DEV"]},
            ],
        },
        "DEV": {
            "imports": [
                {"service": {"account": "APP", "subject": subject}} for subject in (PULL, ACK)
            ]
        },
    }


def _login(user: str, password: str) -> dict[str, object]:
    # Not over the WebSocket, so that a leaked password is of no use from the internet.
    return {"user": user, "password": password, "allowed_connection_types": ["STANDARD"]}


@dataclass(frozen=True)
class Nats:
    program: Path
    site: Site
    passwords: NatsPasswords = field(repr=False)
    devices: Devices

    def prepare(self) -> Command:
        site = self.site
        config = site.folder / "nats.conf"
        write_private(
            config,
            nats_config(
                port=site.port, store=site.folder, passwords=self.passwords, devices=self.devices
            ),
        )
        return Command([self.program, "--config", config, "--name", site.tag])

    def is_ready(self) -> bool:
        # The server greets clients only once JetStream has recovered its streams.
        return self.site.tag.encode() in ports.exchange(self.site.port)
