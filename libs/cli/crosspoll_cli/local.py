"""`crosspoll up`: the three servers as children, and every service in this process."""

import asyncio
import json
import secrets
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import structlog
from pydantic import SecretStr

from crosspoll_cli.commands.browser import sign_in_link
from crosspoll_cli.commands.model import health_line
from crosspoll_cli.demo import add_demo, remove_demo
from crosspoll_cli.folder import Folder
from crosspoll_cli.machine import local_zone
from crosspoll_cli.output import print_delivery, say
from crosspoll_cli.process import GATEWAY_PORT, run_until_signal, serving, url_of
from crosspoll_cli.stack import Addresses, LocalStack, ports, saved_addresses, saved_device_access
from crosspoll_cli.stack.files import locked, write_private
from crosspoll_client import Client, ClientError
from crosspoll_common.config import Config
from crosspoll_common.errors import Problem
from crosspoll_common.host import listen_on
from crosspoll_common.logs import configure_logs
from crosspoll_common.service import SERVICES

logger = structlog.get_logger()

REVIVE_EVERY_SECONDS = 1
LOST_KEY = (
    "crosspoll: {} is missing, so a new key is made, and no earlier source can be read. "
    "Put the old key back and restart, or add the sources again."
)


def run_locally(folder: Folder, config: Config, port: int | None, *, demo: bool) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # Until the services take over.
    with local_stack(folder, config) as stack, _listener(folder, config.host, port) as listener:
        if folder.owner_token.exists() and not (config.secret_key or folder.secret_key.exists()):
            print(LOST_KEY.format(folder.secret_key), file=sys.stderr)
        config = local_config(folder, config, stack.addresses)
        write_private(folder.defaults, config.model_dump_json(include={"defaults", "ceilings"}))
        # The same name at each start, so that it need not wait for its own lease to run out.
        config = config.model_copy(update={"instance": f"{socket.gethostname()}:{folder.path}"})
        write_private(folder.gateway_url, url_of(listener))
        folder.log.parent.mkdir(exist_ok=True)
        configure_logs(config.log_level, folder.log)
        with locked(folder.gateway_url, wait=True):
            run_until_signal(_run(config, stack, listener, demo))


def local_stack(folder: Folder, config: Config) -> LocalStack:
    return LocalStack(
        folder.path,
        nats_url=config.nats_url.get_secret_value(),
        postgres_url=config.postgres_url.get_secret_value(),
        redis_url=config.redis_url.get_secret_value(),
        progress=lambda line: print(line, file=sys.stderr, flush=True),
    )


def join_local_stack(folder: Folder, config: Config) -> Config:
    if not (addresses := saved_addresses(folder.path)):
        return config
    if not folder.is_running():
        raise Problem("The local stack is stopped. Start `crosspoll up`, or configure the servers.")
    # A gateway logs its defaults and ceilings for every user, so one that joins needs the same.
    terms = json.loads(folder.defaults.read_text())
    return local_config(folder, config, addresses).model_copy(update=terms)


def local_config(folder: Folder, config: Config, addresses: Addresses) -> Config:
    return config.model_copy(
        update={
            "nats_url": SecretStr(addresses.nats_url),
            "postgres_url": SecretStr(addresses.postgres_url),
            "redis_url": SecretStr(addresses.redis_url),
            "secret_key": config.secret_key or _kept_secret(folder.secret_key),
            "owner_token": _kept_secret(folder.owner_token, config.owner_token),
            "tombstones_file": config.tombstones_file or folder.tombstones,
            "local_files": config.local_files or "local_files" not in config.model_fields_set,
            "defaults": {"timezone": local_zone()} | config.defaults,
            **_for_devices(folder, config),
        }
    )


def _for_devices(folder: Folder, config: Config) -> dict[str, object]:
    if not (access := saved_device_access(folder.path)):
        return {}
    return {
        "nats_auth_url": SecretStr(access.auth_url),
        "nats_sys_url": SecretStr(access.sys_url),
        "nats_issuer_seed": SecretStr(access.issuer_seed),
        "device_nats_url": config.device_nats_url or access.nats_url,
        "device_websocket_url": config.device_websocket_url or access.websocket_url,
    }


def _kept_secret(path: Path, configured: SecretStr | None = None) -> SecretStr:
    if configured or not path.exists():
        write_private(
            path, configured.get_secret_value() if configured else secrets.token_urlsafe(32)
        )
    return SecretStr(path.read_text().strip())


def _listener(folder: Folder, address: str, port: int | None) -> socket.socket:
    """Unless told otherwise, the port of the last run, so that devices find it again."""
    if port is None:
        port = GATEWAY_PORT
        with suppress(OSError, ValueError):
            port = int(folder.gateway_url.read_text().rpartition(":")[2])
        port = port if ports.is_free(port) else ports.pick()
    return listen_on(address, port)


async def _run(config: Config, stack: LocalStack, listener: socket.socket, demo: bool) -> None:
    reviving = asyncio.create_task(_keep_alive(stack))
    try:
        async with serving(config, SERVICES, listener):
            client = Client(url_of(listener), config.owner_token.get_secret_value())
            threading.Thread(target=_attend, args=(client, demo), daemon=True).start()
            await asyncio.Future()
    finally:
        reviving.cancel()


async def _keep_alive(stack: LocalStack) -> None:
    while True:
        await asyncio.sleep(REVIVE_EVERY_SECONDS)
        try:
            for name in await asyncio.to_thread(stack.revive):
                logger.warning("a server had died, and was started again", server=name)
        except Problem as problem:
            logger.error("a server cannot be started again", why=str(problem))


def _attend(client: Client, demo: bool) -> None:
    """In a terminal, `up` is a device too. Its output is not, when it goes to a log file."""
    try:
        say("Sign in (once, within 15 minutes; `crosspoll open` gives another):")
        say(sign_in_link(client))
        remove_demo(client)
        if demo:
            say("Adding an invented day, marked [Demo]. It goes at the next start; answers stay.")
            add_demo(client)
        elif not client.sources():
            say("Add a calendar there, or in another terminal: crosspoll source add PATH_OR_URL")
        for health in client.check_models():
            say(health_line(health))
        if demo or sys.stdout.isatty():
            say("Cards appear here. Ctrl-C stops crosspoll.")
            for delivery in client.listen(device="up", unattended=True):
                print_delivery(delivery)
    except ClientError as error:
        logger.warning("this terminal will show no cards", why=str(error))
