"""Listing, adding, syncing and removing sources."""

import json
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from crosspoll_client.models import NewPushSource, NewSource, PushSource, Sharing, Source
from crosspoll_common.addresses import host_in
from crosspoll_common.documents import digest_of
from crosspoll_common.errors import Problem
from crosspoll_events.sources import (
    UPLOADS,
    SourceRemoved,
    SourceSharingChanged,
    SyncRequested,
    Via,
)
from crosspoll_gateway.access import Signed
from crosspoll_gateway.inbox import tell
from crosspoll_gateway.sources import (
    describe,
    push_source,
    read_now,
    source_of,
    sources_of,
    tell_collector,
)
from crosspoll_gateway.tokens import issue_token, revoke_tokens
from crosspoll_gateway.uploads import discard_uploads, uploads_in_use

routes = APIRouter(tags=["sources"])

_SCHEMES = ("http", "https", "webcal", "webcals")


async def _own_source(caller: Signed, source_id: str) -> Source:
    return await source_of(caller, source_id)


OwnSource = Annotated[Source, Depends(_own_source)]


@routes.get("/sources")
async def list_sources(caller: Signed) -> list[Source]:
    return await sources_of(caller)


@routes.post("/sources", status_code=201)
async def add_source(caller: Signed, new: NewSource) -> Source:
    """Read it now, and keep it in sync. If it cannot be read, nothing changes."""
    via: Via
    if new.connector:
        via, label, location = "connector", new.connector, json.dumps(new.options)
    elif new.url is not None:
        location = new.url.strip().strip("<>\"'")
        via, label = "url", _host_of(location)
    elif new.path and caller.operator and caller.resources.config.local_files:
        via, label, location = "file", PurePosixPath(new.path).name, new.path
    else:
        raise HTTPException(403, "You may not add this server's files. Upload a copy instead.")
    identity = f"{new.connector} {new.key}" if new.connector else location
    added = await describe(
        caller, via, identity, label=label, location=location, local_only=new.local_only
    )
    return await read_now(
        caller, added.model_copy(update={"connector": new.connector or ""}), label
    )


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
    local_only: Annotated[bool, Query(alias="localOnly")] = False,
) -> Source:
    """Add a copy of a file. If it can be read, it replaces one with that `key`, or else `name`."""
    resources, content = caller.resources, await request.body()
    added = await describe(
        caller,
        "upload",
        key or name,
        label=name,
        location=digest_of(content),
        local_only=local_only,
    )
    earlier = await uploads_in_use(resources, caller.user) or set()
    digest = await resources.documents.put(caller.user, UPLOADS, content)
    return await read_now(caller, added, added.label, uploads={*earlier, digest})


@routes.post("/push-sources", status_code=201)
async def add_push_source(caller: Signed, new: NewPushSource) -> PushSource:
    """A source that reports by itself. Adding it again revokes its last token."""
    source_id = await push_source(caller, new.name, local_only=new.local_only)
    await revoke_tokens(caller.resources, caller.user, "source", source_id)
    end = caller.expires_at
    token = await issue_token(caller.resources, caller.user, "source", source_id, not_after=end)
    return PushSource(source=await source_of(caller, source_id), token=token, expires_at=end)


@routes.post("/sources/{source_id}/sync")
async def sync_source(caller: Signed, source: OwnSource) -> Source:
    if source.via == "push":
        return source
    return await read_now(caller, SyncRequested(source_id=source.id), source.label)


@routes.patch("/sources/{source_id}")
async def share_source(caller: Signed, source: OwnSource, sharing: Sharing) -> Source:
    """Keep it from hosted models, or let them see it."""
    change = SourceSharingChanged(source_id=source.id, local_only=sharing.local_only)
    await tell(caller.resources, "collector", caller.user, change)
    return await source_of(caller, source.id)


@routes.delete("/sources/{source_id}", status_code=204)
async def remove_source(caller: Signed, source: OwnSource) -> None:
    resources = caller.resources
    uploads = await uploads_in_use(resources, caller.user) or set()
    await revoke_tokens(resources, caller.user, "source", source.id)
    sequence = await tell_collector(caller, SourceRemoved(source_id=source.id))
    await discard_uploads(resources, caller.user, uploads, sequence)


def _host_of(url: str) -> str:
    if host := host_in(url, _SCHEMES):
        return host
    raise Problem("That is not a feed's address. Give a URL that starts https:// or webcal://.")
