"""The three servers of one data folder."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Self, get_args

from crosspoll_cli.stack.cache import Progress, silent
from crosspoll_cli.stack.child import Child
from crosspoll_cli.stack.files import locked
from crosspoll_cli.stack.leftovers import end_leftovers
from crosspoll_cli.stack.log import Log
from crosspoll_cli.stack.nats import Devices, Nats, NatsPasswords
from crosspoll_cli.stack.nats_binary import nats_server
from crosspoll_cli.stack.postgres import Postgres, postgres_server
from crosspoll_cli.stack.redis import Redis, redis_server
from crosspoll_cli.stack.saved import Addresses, Saved, ServerName
from crosspoll_cli.stack.server import Server, Site
from crosspoll_common.errors import Problem
from crosspoll_gateway.devices.issuer import Issuer

NAMES: tuple[ServerName, ...] = get_args(ServerName)


class LocalStack:
    """Runs every server whose URL is not given, for the length of a `with` block.

    Its methods block, and any thread may call them.
    """

    addresses: Addresses

    def __init__(
        self,
        folder: Path,
        *,
        nats_url: str | None = None,
        postgres_url: str | None = None,
        redis_url: str | None = None,
        progress: Progress = silent,
    ) -> None:
        urls = zip(NAMES, (nats_url, postgres_url, redis_url), strict=True)
        self.folder = folder.resolve()
        self._configured = {name: url for name, url in urls if url}
        self._progress = progress
        self._children: dict[ServerName, Child] = {}
        self._cleanup = ExitStack()
        self._mutex = threading.Lock()

    def __enter__(self) -> Self:
        with self._mutex, ExitStack() as cleanup:
            tags = self._take_folder(cleanup)
            for tag in tags.values():
                end_leftovers(tag)  # First, or their ports would seem taken by strangers.
            names = [name for name in NAMES if name not in self._configured]
            saved = Saved.read(self.folder) or Saved()
            saved.configured = self._configured
            saved.provide_for(names)
            saved.write(self.folder)
            self.addresses = saved.addresses()

            children = {name: self._child(name, saved, tags[name]) for name in names}
            for child in children.values():
                cleanup.callback(child.close)
                child.launch()
            for child in children.values():
                child.wait_until_ready()
            self._children, self._cleanup = children, cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._mutex:
            self._children = {}
            self._cleanup.close()

    def revive(self) -> list[str]:
        """Restart the servers that have died, and return their names. Also trims the logs."""
        with self._mutex:
            for child in self._children.values():
                child.log.trim()
            dead = [child for child in self._children.values() if child.has_died]
            for child in dead:
                child.launch()
            for child in dead:
                child.wait_until_ready()
            return [child.name for child in dead]

    def start(self, name: ServerName) -> None:
        """Start a server unless it is running, and wait until it accepts connections."""
        with self._mutex:
            self._children[name].launch()
            self._children[name].wait_until_ready()

    def stop(self, name: ServerName) -> None:
        """Stop a server cleanly. `revive` leaves it stopped."""
        with self._mutex:
            self._children[name].stop()

    def kill(self, name: ServerName) -> None:
        """Crash a server with SIGKILL. `revive` brings it back."""
        with self._mutex:
            self._children[name].kill()

    def pid(self, name: ServerName) -> int | None:
        """The server's process id; None while it is not running, or is not this stack's."""
        child = self._children.get(name)
        return child.pid if child else None

    def _take_folder(self, cleanup: ExitStack) -> dict[ServerName, str]:
        """Lock the folder, and return the tag that marks each server's processes as its own."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.fstat(cleanup.enter_context(locked(self.folder / "stack.lock", wait=False)))
        except BlockingIOError:
            raise Problem(
                f"Another crosspoll is already running in {self.folder}. "
                "Stop it, or set CROSSPOLL_DATA to another folder."
            ) from None
        except OSError as error:
            raise Problem(
                f"Cannot use {self.folder}: {error.strerror}. "
                "Set CROSSPOLL_DATA to a folder that you can write to."
            ) from error
        # No two running stacks share the lock's inode, even if one's folder is a copy.
        return {name: f"crosspoll-{lock.st_dev:x}-{lock.st_ino:x}-{name}" for name in NAMES}

    def _child(self, name: ServerName, saved: Saved, tag: str) -> Child:
        site = Site(self.folder / name, saved.ports[name], tag)
        passwords = saved.passwords
        server: Server
        match name:
            case "nats":
                logins = NatsPasswords(
                    svc=passwords["nats_svc"],
                    sys=passwords["nats_sys"],
                    auth=passwords["nats_auth"],
                )
                issuer = Issuer(passwords["nats_issuer"])
                devices = Devices(saved.ports["websocket"], issuer.public_key)
                server = Nats(nats_server(self._progress), site, logins, devices)
            case "postgres":
                server = Postgres(postgres_server(self._progress), site, passwords["postgres"])
            case "redis":
                server = Redis(redis_server(self._progress), site, passwords["redis"])
        return Child(name, server, Log(self.folder / "logs" / f"{name}.log"))
