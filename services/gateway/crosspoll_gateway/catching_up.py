"""How far a device that listens over HTTP has read."""

from contextlib import suppress
from datetime import datetime

import nats.errors
import nats.js.errors
from nats.js.kv import KeyValue

from crosspoll_client.catching_up import Numbered, what_is_left


class Handed:
    """How far a device may have got, since a receipt can be lost.

    It is written only as a connection starts and ends, so that no card waits for it.
    """

    ANYTHING = 2**63

    def __init__(self, cursors: KeyValue, key: str) -> None:
        self._cursors, self._key, self._revision = cursors, f"handed/{key}", 0
        self.through = 0

    async def start(self, end: int) -> None:
        self.through = min(await read_cursor(self._cursors, self._key), end)
        self._revision = await self._cursors.put(self._key, b"%d" % self.ANYTHING)

    async def end(self) -> None:
        with suppress(OSError, nats.errors.Error):  # Or a later connection has started.
            await self._cursors.update(self._key, b"%d" % self.through, self._revision)

    def still_to_tell(self, missed: list[Numbered], now: datetime) -> list[Numbered]:
        handed = {sequence for sequence, _ in missed if sequence <= self.through}
        return what_is_left(missed, now, maybe_shown=handed)


def cursor_key(user: str, device: str, channel: str | None) -> str:
    return ".".join(filter(None, (user, device, channel)))


async def read_cursor(cursors: KeyValue, key: str) -> int:
    try:
        return int((await cursors.get(key)).value or 0)
    except nats.js.errors.KeyNotFoundError:
        return 0
