"""Where a device finds NATS."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from crosspoll_common.config import Config

NOT_CONFIGURED = (
    "This device has HTTP alone. For NATS, set CROSSPOLL_NATS_AUTH_URL, CROSSPOLL_NATS_SYS_URL "
    "and CROSSPOLL_NATS_ISSUER_SEED on the gateway, and add the device again."
)
NO_ADDRESS = (
    "This device has HTTP alone, since NATS has no address that it could reach. Set an https "
    "CROSSPOLL_PUBLIC_URL, or CROSSPOLL_DEVICE_WEBSOCKET_URL, and add the device again."
)


class NatsAddresses(NamedTuple):
    tcp: str | None
    websocket: str | None


def admits_devices(config: Config) -> bool:
    return all((config.nats_auth_url, config.nats_sys_url, config.nats_issuer_seed))


def nats_addresses(config: Config, gateway_url: str) -> NatsAddresses:
    def within_reach(url: str) -> str | None:
        """A device on another machine would hand its token to its own loopback."""
        return url if url and (_is_loopback(gateway_url) or not _is_loopback(url)) else None

    public = urlsplit(config.public_url)
    proxied = f"wss://{public.netloc}/nats" if public.scheme == "https" else None
    return NatsAddresses(
        within_reach(config.device_nats_url), within_reach(config.device_websocket_url) or proxied
    )


def _is_loopback(url: str) -> bool:
    return bool(re.fullmatch(r"127[.\d]+|localhost|::1", urlsplit(url).hostname or ""))
