"""Fetches a source and reads it."""

import asyncio
import json
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import structlog

from crosspoll_collector.connectors.connector import Errand, load_connector
from crosspoll_collector.fetch import Download, Fetcher, read_file
from crosspoll_collector.syncing import Sync
from crosspoll_common import clock
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.web import Web
from crosspoll_events.envelope import Event
from crosspoll_events.sources import UPLOADS, SourceAdded, SourceRead

logger = structlog.get_logger()

PATIENCE_SECONDS = 60


class LastRead(NamedTuple):
    """Lets the next read skip the download or the parse. Losing it only costs one of each."""

    terms: object
    etag: str
    content_hash: bytes


class SourceReader:
    def __init__(self, resources: Resources, web: Web) -> None:
        self._resources, self._web, self._fetcher = resources, web, Fetcher(web)
        self._last: dict[tuple[str, str], LastRead] = {}

    async def run(self, user: str, job: Job) -> Event:
        sync = job.request
        assert isinstance(sync, Sync)
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                read = self._ask if sync.address.via == "connector" else self._read
                return await read(user, sync)
        except Problem as problem:
            return sync.failed(str(problem))
        except TimeoutError:
            return sync.failed(f"Reading it took over {PATIENCE_SECONDS} seconds. Try again later.")
        except Exception as error:  # Whatever it was, frames must not wait on it for ever.
            logger.error("source read failed", user=user, error=describe(error))
            return sync.failed(f"Reading it failed ({describe(error)}). Please report this.")

    async def _ask(self, user: str, sync: Sync) -> Event:
        config, address, now = self._resources.config, sync.address, clock.now()
        connector = await asyncio.to_thread(load_connector, address.connector)
        options = json.loads(self._resources.secrets.open(address.sealed_location, user))
        errand = Errand(
            now=now,
            view=sync.view(now),
            config=config,
            web=self._web.client(allow_private=self._may_be_private(address)),
            service=self._web.client(allow_private=True),
            may_use_host=address.trusted and config.local_files,
            near=sync.near,
        )
        reading = await connector.read(connector.options.parse(options), errand)
        return sync.report(reading, now, connector.cadence)

    async def _read(self, user: str, sync: Sync) -> Event:
        now, key = clock.now(), (user, sync.address.source_id)
        terms = (sync.window(now), sync.settings.timezone, sync.settings.email)
        last = self._last.get(key)
        if last and last.terms != (terms, sync.known_digest):
            last = None
        address = sync.address
        location = self._resources.secrets.open(address.sealed_location, user)
        download = await self._download(user, address, location, last.etag if last else "")
        if download is None:
            return sync.unchanged()
        content_hash = await asyncio.to_thread(download.fingerprint)
        if last and last.content_hash == content_hash:
            return sync.unchanged()
        filename = Path(urlsplit(location).path).name if address.via == "url" else address.label
        result = await asyncio.to_thread(sync.interpret, download.content, filename, now)
        digest = result.digest if isinstance(result, SourceRead) else sync.known_digest
        self._last[key] = LastRead((terms, digest), download.etag, content_hash)
        return result

    async def _download(
        self, user: str, address: SourceAdded, location: str, etag: str
    ) -> Download | None:
        match address.via:
            case "url":
                return await self._fetcher.get(
                    location, allow_private=self._may_be_private(address), etag=etag
                )
            case "file" if self._resources.config.local_files:
                return Download(await asyncio.to_thread(read_file, Path(location)), "")
            case "file":
                raise Problem("This server does not read files. Add it again to upload a copy.")
            case _:
                return Download(await self._resources.documents.get(user, UPLOADS, location), "")

    def _may_be_private(self, address: SourceAdded) -> bool:
        return address.trusted or self._resources.config.allow_private_sources
