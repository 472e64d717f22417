"""Preference data."""

import asyncio
import io
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any
from uuid import uuid4
from zipfile import ZipFile

from fastapi import APIRouter, Depends, HTTPException, Path, Query
from fastapi.responses import StreamingResponse
from pydantic import TypeAdapter

from crosspoll_client.refinement import NewBatch
from crosspoll_common import clock
from crosspoll_common.documents import Missing
from crosspoll_events.cards import CardAnswered
from crosspoll_events.refinement import (
    BATCHES,
    MANIFEST,
    BatchManifest,
    BatchOptions,
    BatchRequested,
    predates_a_restriction,
)
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller, Signed, limit_rate
from crosspoll_gateway.accounts import settings_of
from crosspoll_gateway.batches import IS_RETAINED
from crosspoll_gateway.http import JsonLines
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.short_ids import start_in, the_one

routes = APIRouter()

BATCHES_AN_HOUR = 120
PATIENCE_SECONDS = 35
NO_SUCH_BATCH = "There is no such batch. `crosspoll export batches` lists them."

Row = dict[str, Any]

_HAS_EVERY_ANSWER = """
    SELECT NOT EXISTS (
        SELECT FROM router.cards_v1 AS card
        WHERE user_id = $1
          AND CASE WHEN stage IN ('accepted', 'rejected', 'modified') THEN responded_at
                   ELSE wanted_at END > now() - interval '12 hours'
          AND NOT EXISTS (
              SELECT FROM dpo_exporter.answered_cards_v1 WHERE (user_id, card_id) = ($1, card.id)
          )
    )
"""
_MANIFEST = "SELECT manifest FROM dpo_exporter.batches_v1 WHERE (user_id, id) = ($1, $2)"


async def _batches(caller: Caller, condition: str, *values: object) -> list[Row]:
    days = (await settings_of(caller.resources, caller.user)).settings.retention.feedback_days
    retained = f"SELECT * FROM dpo_exporter.batches_v1 WHERE user_id = $1 AND {IS_RETAINED}"
    rows = await caller.resources.postgres.fetch(
        f"{retained} AND {condition}",
        *(caller.user, clock.now() - timedelta(days=days), *values),
    )
    return [dict(row) for row in rows]


async def _row(caller: Signed, batch_id: Annotated[str, Path(max_length=100)]) -> Row:
    """The caller's own batch, by its id or the start of it."""
    start = start_in(batch_id)
    rows = await _batches(caller, "starts_with(id, $3) LIMIT 2", start) if start else []
    return the_one(rows, "batches", NO_SUCH_BATCH)


OwnBatch = Annotated[Row, Depends(_row)]


@routes.get("/batches")
async def list_batches(caller: Signed) -> list[BatchManifest]:
    """The scheduled ones, newest first. No pair is in two of them."""
    rows = await _batches(caller, "scheduled ORDER BY time DESC")
    return [BatchManifest.model_validate(row["manifest"]) for row in rows]


@routes.post("/batches", status_code=201)
async def make_batch(caller: Signed, options: NewBatch | None = None) -> BatchManifest:
    """Of all that is retained, up to the last answer. It can be read for a day."""
    await limit_rate(caller.resources, f"batches:{caller.user}", BATCHES_AN_HOUR, 3_600)
    await await_answers(caller)
    request = BatchRequested(
        batch_id=str(uuid4()), options=BatchOptions.model_validate(dict(options or {}))
    )
    await submit(caller.resources, caller.user, request)
    return BatchManifest.model_validate(await _once_found(caller, _MANIFEST, request.batch_id))


@routes.get("/batches/{batch_id}")
async def get_batch(row: OwnBatch) -> BatchManifest:
    return BatchManifest.model_validate(row["manifest"])


@routes.get("/batches/{batch_id}/files/{name}", response_class=JsonLines)
async def get_batch_file(
    caller: Signed,
    row: OwnBatch,
    name: str,
    with_local_only: Annotated[bool, Query(alias="withLocalOnly")] = False,
) -> StreamingResponse:
    """One that the manifest names, or `manifest.json`.

    A batch that was written before a source became local-only needs `withLocalOnly`.
    """
    manifest = BatchManifest.model_validate(row["manifest"])
    names = [MANIFEST, *(file.name for file in manifest.files)]
    if name not in names:
        raise HTTPException(404, f"That batch holds only {', '.join(names)}.")
    is_allowed = with_local_only or manifest.options.with_local_only
    if not is_allowed and await _exposes_a_source(caller, row):
        raise HTTPException(
            409,
            "That batch was written before one of your sources became local-only, and may draw "
            "on it. Add --with-local-only to have it all the same.",
        )
    try:
        content = await caller.resources.documents.get(caller.user, BATCHES, row["document"])
    except Missing:
        raise HTTPException(410, "That batch is no longer stored. Export a new one.") from None
    kind = "application/json" if name == MANIFEST else JsonLines.media_type
    return StreamingResponse(_pieces(content, name), media_type=kind)


async def await_answers(caller: Caller) -> None:
    """Until every answer that has been acknowledged has reached the exporter."""
    resources, user = caller.resources, caller.user
    last = await resources.log.last(event_filter(user=user, type_name=CardAnswered.name))
    if last and not await taken_in(resources, "router", user, last.sequence):
        raise HTTPException(503, "The router has yet to take in your last answer. Try again soon.")
    await _once_found(caller, _HAS_EVERY_ANSWER)


async def _once_found(caller: Caller, query: str, *values: object) -> Any:
    pause = 0.01
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (
                found := await caller.resources.postgres.fetchval(query, caller.user, *values)
            ):
                await asyncio.sleep(pause := min(pause * 1.5, 0.5))
            return found
    except TimeoutError:
        raise HTTPException(
            503, "The feedback or dpo_exporter service is behind. See `crosspoll status`."
        ) from None


async def _exposes_a_source(caller: Caller, row: Row) -> bool:
    query = "SELECT local_only FROM dpo_exporter.refinement_v1 WHERE user_id = $1"
    now_local = await caller.resources.postgres.fetchval(query, caller.user)
    added = TypeAdapter(dict[str, datetime]).validate_python(now_local or {})
    return predates_a_restriction(row["time"], row["local_only"], added)


def _pieces(content: bytes, name: str) -> Iterator[bytes]:
    with ZipFile(io.BytesIO(content)) as archive, archive.open(name) as file:
        while piece := file.read(2**18):
            yield piece
