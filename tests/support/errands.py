"""What a connector is given for one read, in a test."""

from contextlib import aclosing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from crosspoll_collector.connectors import Errand
from crosspoll_collector.readers.reading import View
from crosspoll_common.config import Config
from crosspoll_common.web import Web

NOW = datetime(2026, 6, 1, 9, tzinfo=UTC)


async def read(
    connector, options, *, now=NOW, zone="UTC", me=(), config=None, trusted=True, **rest
):
    """`config` points the outside addresses at a local server."""
    view = View(now - timedelta(days=7), now + timedelta(days=15), ZoneInfo(zone), frozenset(me))
    async with aclosing(Web()) as web:
        errand = Errand(
            now=now,
            view=view,
            config=Config(**config or {}),
            web=web.client(allow_private=trusted),
            service=web.client(allow_private=True),
            may_use_host=trusted,
            **rest,
        )
        return await connector.read(connector.options.parse(options), errand)
