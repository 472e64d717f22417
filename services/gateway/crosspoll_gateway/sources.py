"""Adding a source, and hearing from the collector whether it could be read."""

import asyncio
from collections.abc import Collection

from fastapi import HTTPException

from crosspoll_client.models import Source
from crosspoll_common.errors import Problem
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.frames import FrameBuilt
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.sources import (
    CollectorWoke,
    SourceAdded,
    SourceFailed,
    SourceFoundUnchanged,
    SourcePushed,
    SourceRead,
    SyncRequested,
    Via,
)
from crosspoll_gateway.access import Caller
from crosspoll_gateway.inbox import rebuilt, submit, taken_in, until_shown
from crosspoll_gateway.results import first_result
from crosspoll_gateway.uploads import discard_uploads

MOST_SOURCES = 50
READ_PATIENCE_SECONDS = 75
_REQUESTS = (SourceAdded, SyncRequested, SettingsChanged, SourcePushed, CollectorWoke, FrameCameDue)

Result = SourceRead | SourceFoundUnchanged | SourceFailed


async def sources_of(caller: Caller) -> list[Source]:
    rows = await caller.resources.postgres.fetch(
        "SELECT * FROM collector.sources_v1 WHERE user_id = $1", caller.user
    )
    return [Source.model_validate(dict(row)) for row in rows]


async def source_of(caller: Caller, source_id: str) -> Source:
    query = "SELECT * FROM collector.sources_v1 WHERE user_id = $1 AND id = $2"
    async with rebuilt(caller.resources, "collector", caller.user, FrameBuilt) as views:
        if row := await views.fetchrow(query, caller.user, source_id):
            return Source.model_validate(dict(row))
    raise HTTPException(404, "There is no such source. `crosspoll source list` shows them.")


async def describe(
    caller: Caller, via: Via, identity: str, *, label: str, location: str, local_only: bool
) -> SourceAdded:
    """Its id follows from its `identity`, so adding it again replaces it."""
    secrets = caller.resources.secrets
    source_id = secrets.name(caller.user, via, identity)
    if len({source.id for source in await sources_of(caller)} | {source_id}) > MOST_SOURCES:
        raise Problem(f"You have {MOST_SOURCES} sources, which is the limit. Remove one first.")
    return SourceAdded(
        source_id=source_id,
        label="".join(filter(str.isprintable, label))[:200],
        via=via,
        sealed_location=secrets.seal(location, caller.user),
        trusted=caller.operator,
        local_only=local_only,
    )


async def push_source(caller: Caller, name: str, *, local_only: bool = False) -> str:
    """Its id. It is added if it is new."""
    added = await describe(
        caller, "push", name.casefold(), label=name, location="", local_only=local_only
    )
    known = {source.id: source for source in await sources_of(caller)}.get(added.source_id)
    if not known or (local_only and not known.local_only):
        await tell_collector(caller, added)
    return added.source_id


async def tell_collector(caller: Caller, data: Event) -> int:
    sequence = await submit(caller.resources, caller.user, data)
    await taken_in(caller.resources, "collector", caller.user, sequence)
    return sequence


async def read_now(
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
    await until_shown(resources, "collector", caller.user, sequence)
    if uploads:
        await discard_uploads(resources, caller.user, uploads, sequence)
    if isinstance(result, SourceFailed):
        raise Problem(result.problem if label in result.problem else f"{label}: {result.problem}")
    return await source_of(caller, request.source_id)


async def _next_result(caller: Caller, source_id: str, asked_at: int) -> tuple[int, Result]:
    """Of the request at `asked_at`, or of a later one that took its place. Not of an earlier."""
    kinds = (*_REQUESTS, SourceRead, SourceFoundUnchanged, SourceFailed)
    requests = set()

    def pick(event: Envelope) -> Result | None:
        if not isinstance(result := event.data, Result):
            requests.add(event.id)
        elif result.source_id == source_id and result.request_id in requests:
            return result
        return None

    return await first_result(caller, kinds, asked_at - 1, pick)
