"""Adding a source, and hearing from the collector whether it could be read."""

import asyncio
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from crosspoll_client.models import NewSource, Source
from crosspoll_common.errors import Problem
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.sources import (
    UPLOADS,
    CollectorWoke,
    SourceAdded,
    SourceFailed,
    SourceFoundUnchanged,
    SourceRead,
    SourceRemoved,
    SyncRequested,
    Via,
)
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.http import take_unless_closing
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.uploads import discard_uploads, uploads_in_use

routes = APIRouter(tags=["sources"])

MOST_SOURCES = 50
READ_PATIENCE_SECONDS = 75
_SCHEMES = ("http", "https", "webcal", "webcals")
_REQUESTS = (SourceAdded, SyncRequested, SettingsChanged, CollectorWoke, FrameCameDue)

Result = SourceRead | SourceFoundUnchanged | SourceFailed


@routes.get("/sources")
async def list_sources(caller: Signed) -> list[Source]:
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM collector.sources_v1 WHERE user_id = $1", caller.user
    )
    return [Source.model_validate(dict(row)) for row in rows]


async def _own_source(caller: Signed, source_id: str) -> Source:
    for source in await list_sources(caller):
        if source.id == source_id:
            return source
    raise HTTPException(404, "There is no such source. `crosspoll source list` shows them.")


OwnSource = Annotated[Source, Depends(_own_source)]


@routes.post("/sources", status_code=201)
async def add_source(caller: Signed, new: NewSource) -> Source:
    """Read it now, and keep it in sync. If it cannot be read, nothing changes."""
    if new.url is not None:
        url = new.url.strip().strip("<>\"'")
        return await _add(caller, "url", url, _host_of(url))
    if not (new.path and caller.operator and caller.resources.config.local_files):
        raise HTTPException(403, "You may not add this server's files. Upload a copy instead.")
    return await _add(caller, "file", new.path, PurePosixPath(new.path).name)


@routes.post(
    "/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}, "required": True}},
)
async def upload_source(
    caller: Signed,
    request: Request,
    name: Annotated[str, Query(min_length=1, max_length=255)],
    key: Annotated[str | None, Query(max_length=255)] = None,
) -> Source:
    """Add a copy of a file. If it can be read, it replaces one with that `key`, or else `name`."""
    resources, source_id = caller.resources, await _id_for(caller, "upload", key or name)
    earlier = await uploads_in_use(resources, caller.user) or set()
    digest = await resources.documents.put(caller.user, UPLOADS, await request.body())
    added = _added(caller, source_id, "upload", label=name, location=digest)
    return await _read_now(caller, added, added.label, uploads={*earlier, digest})


@routes.post("/sources/{source_id}/sync")
async def sync_source(caller: Signed, source: OwnSource) -> Source:
    return await _read_now(caller, SyncRequested(source_id=source.id), source.label)


@routes.delete("/sources/{source_id}", status_code=204)
async def remove_source(caller: Signed, source: OwnSource) -> None:
    resources = caller.resources
    uploads = await uploads_in_use(resources, caller.user) or set()
    sequence = await submit(resources, caller.user, SourceRemoved(source_id=source.id))
    await taken_in(resources, "collector", caller.user, sequence)
    await discard_uploads(resources, caller.user, uploads, sequence)


async def _add(caller: Caller, via: Via, location: str, label: str) -> Source:
    added = _added(
        caller, await _id_for(caller, via, location), via, label=label, location=location
    )
    return await _read_now(caller, added, added.label)


async def _id_for(caller: Caller, via: Via, identity: str) -> str:
    source_id = caller.resources.secrets.name(caller.user, via, identity)
    if len({source.id for source in await list_sources(caller)} | {source_id}) > MOST_SOURCES:
        raise Problem(f"You have {MOST_SOURCES} sources, which is the limit. Remove one first.")
    return source_id


def _added(caller: Caller, source_id: str, via: Via, *, label: str, location: str) -> SourceAdded:
    return SourceAdded(
        source_id=source_id,
        label="".join(filter(str.isprintable, label))[:200],
        via=via,
        sealed_location=caller.resources.secrets.seal(location, caller.user),
        trusted=caller.operator,
    )


async def _read_now(
    caller: Caller, request: SourceAdded | SyncRequested, label: str, uploads: Collection[str] = ()
) -> Source:
    """Afterwards, any of `uploads` that was refused or replaced is deleted."""
    resources = caller.resources
    sequence = await submit(resources, caller.user, request)
    try:
        async with asyncio.timeout(READ_PATIENCE_SECONDS):
            sequence, result = await _next_result(caller, request.source_id, sequence)
    except TimeoutError:
        message = "It is noted, but the collector has not read it yet. Is the collector running?"
        raise HTTPException(504, message) from None
    await taken_in(resources, "collector", caller.user, sequence)
    if uploads:
        await discard_uploads(resources, caller.user, uploads, sequence)
    if isinstance(result, SourceFailed):
        raise Problem(result.problem if label in result.problem else f"{label}: {result.problem}")
    return await _own_source(caller, request.source_id)


async def _next_result(caller: Caller, source_id: str, asked_at: int) -> tuple[int, Result]:
    """Of the request at `asked_at`, or of a later one that took its place. Not of an earlier."""
    kinds = (*_REQUESTS, SourceRead, SourceFoundUnchanged, SourceFailed)
    filters = [event_filter(user=caller.user, type_name=kind.name) for kind in kinds]
    requests = set()
    async with caller.resources.log.follow(filters, asked_at - 1) as reader:
        while True:
            for record in await take_unless_closing(reader, caller.resources):
                event = record.event()
                if not isinstance(result := event.data, Result):
                    requests.add(event.id)
                elif result.source_id == source_id and result.request_id in requests:
                    return record.sequence, result


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in _SCHEMES and parts.hostname:
            return parts.hostname
    except ValueError:
        pass
    raise Problem("That is not a feed's address. Give a URL that starts https:// or webcal://.")
