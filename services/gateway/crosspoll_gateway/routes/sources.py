"""Adding a source, and hearing from the collector whether it could be read."""

import asyncio
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from crosspoll_client.models import NewSource, Source
from crosspoll_common.errors import Problem
from crosspoll_events.sources import (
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

routes = APIRouter(tags=["sources"])

MOST_SOURCES = 50
READ_PATIENCE_SECONDS = 75
_SCHEMES = ("http", "https", "webcal", "webcals")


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
        return await _add(caller, "url", url, label=_host_of(url), location=url)
    if not (new.path and caller.operator and caller.resources.config.local_files):
        raise HTTPException(403, "You may not add this server's files. Upload a copy instead.")
    return await _add(
        caller, "file", new.path, label=PurePosixPath(new.path).name, location=new.path
    )


@routes.post(
    "/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"content": {"application/octet-stream": {}}, "required": True}},
)
async def upload_source(
    caller: Signed, name: Annotated[str, Query(min_length=1, max_length=255)], request: Request
) -> Source:
    """Add a copy of a file. It replaces an earlier upload of that name, if it can be read."""
    digest = await caller.resources.documents.put(caller.user, await request.body())
    return await _add(caller, "upload", name, label=name, location=digest)


@routes.post("/sources/{source_id}/sync")
async def sync_source(caller: Signed, source: OwnSource) -> Source:
    return await _read_now(caller, SyncRequested(source_id=source.id), source.label)


@routes.delete("/sources/{source_id}", status_code=204)
async def remove_source(caller: Signed, source: OwnSource) -> None:
    sequence = await submit(caller.resources, caller.user, SourceRemoved(source_id=source.id))
    await taken_in(caller.resources, "collector", caller.user, sequence)


async def _add(caller: Caller, via: Via, identity: str, *, label: str, location: str) -> Source:
    secrets = caller.resources.secrets
    source_id = secrets.name(caller.user, via, identity)
    if len({source.id for source in await list_sources(caller)} | {source_id}) > MOST_SOURCES:
        raise Problem(f"You have {MOST_SOURCES} sources, which is the limit. Remove one first.")
    added = SourceAdded(
        source_id=source_id,
        label="".join(filter(str.isprintable, label))[:200],
        via=via,
        sealed_location=secrets.seal(location, caller.user),
        trusted=caller.operator,
    )
    return await _read_now(caller, added, added.label)


async def _read_now(caller: Caller, request: SourceAdded | SyncRequested, label: str) -> Source:
    resources = caller.resources
    sequence = await submit(resources, caller.user, request)
    try:
        async with asyncio.timeout(READ_PATIENCE_SECONDS):
            sequence, result = await _next_result(caller, request.source_id, sequence)
    except TimeoutError:
        message = "It is noted, but the collector has not read it yet. Is the collector running?"
        raise HTTPException(504, message) from None
    await taken_in(resources, "collector", caller.user, sequence)
    if isinstance(result, SourceFailed):
        raise Problem(f"{label}: {result.problem}")
    return await _own_source(caller, request.source_id)


async def _next_result(
    caller: Caller, source_id: str, after: int
) -> tuple[int, SourceRead | SourceFoundUnchanged | SourceFailed]:
    kinds = (SourceRead, SourceFoundUnchanged, SourceFailed)
    filters = [event_filter(user=caller.user, type_name=kind.name) for kind in kinds]
    async with caller.resources.log.follow(filters, after) as reader:
        while True:
            for record in await take_unless_closing(reader, caller.resources):
                result = record.event().data
                if isinstance(result, kinds) and result.source_id == source_id:
                    return record.sequence, result


def _host_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in _SCHEMES and parts.hostname:
            return parts.hostname
    except ValueError:
        pass
    raise Problem("That is not a feed's address. Give a URL that starts https:// or webcal://.")
